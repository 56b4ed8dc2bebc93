// Package setting tidies values that people keep in files and variables.
package setting

import "strings"

// Trim drops what an editor or a shell adds around a value: white space, and a byte
// order mark.
func Trim(value string) string { return strings.TrimSpace(strings.TrimPrefix(value, "\ufeff")) }

// Unquote drops the quotes at the ends of value, and reports which ends had any.
func Unquote(value string) (bare string, opened, closed bool) {
	const quotes = "\"'`“”‘’"
	return strings.Trim(value, quotes), strings.TrimLeft(value, quotes) != value, strings.TrimRight(value, quotes) != value
}
