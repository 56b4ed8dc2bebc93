package confirm

import (
	"regexp"
	"strings"
)

var hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Hash returns a SHA-256 in lower-case hex, or "" for text that is none. Holding downloads to
// such text would refuse every one.
func Hash(text string) string {
	if text = strings.ToLower(strings.TrimSpace(text)); hashPattern.MatchString(text) {
		return text
	}
	return ""
}
