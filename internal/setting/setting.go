// Package setting tidies values that people keep in files and variables.
package setting

import "strings"

// Trim drops what an editor or a shell adds around a value: white space, and a byte
// order mark.
func Trim(value string) string { return strings.TrimSpace(strings.TrimPrefix(value, "\ufeff")) }
