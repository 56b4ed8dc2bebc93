// Package filenames turns the names that users gave their documents into names that
// are safe in one folder on Linux, macOS and Windows.
package filenames

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	maxBytes  = 255
	extension = ".pdf"
)

// ForPDFs returns a distinct name for each of the given ones, none of which clashes
// with a taken name. A name that is already safe stays as it is; of those that
// clash, the first does, and the others get a number.
func ForPDFs(given []string, taken ...string) []string {
	used := map[string]bool{}
	claim := func(name string) bool {
		key := fold(name)
		free := !used[key]
		used[key] = true
		return free
	}
	for _, name := range taken {
		claim(name)
	}

	names := make([]string, len(given))
	for i, name := range given {
		if name == safe(name, "") && claim(name) {
			names[i] = name
		}
	}
	next := map[string]int{} // so that many documents of one name take linear time
	for i, name := range given {
		for key := fold(safe(name, "")); names[i] == ""; next[key]++ {
			suffix := ""
			if n := next[key]; n > 0 {
				suffix = fmt.Sprintf(" (%d)", n+1)
			}
			if candidate := safe(name, suffix); claim(candidate) {
				names[i] = candidate
			}
		}
	}
	return names
}

// fold gives one key to names that some file system takes for the same.
func fold(name string) string {
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
}

// windowsShortName is the form of the alias that NTFS gives to a longer name.
var windowsShortName = regexp.MustCompile(`^([^ .]{1,6})~([0-9]+)$`)

var windowsDevice = regexp.MustCompile(`(?i)^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$)`)

func safe(name, suffix string) string {
	stem, ext := strings.TrimSpace(name), extension
	if cut := len(stem) - len(ext); cut >= 0 && strings.EqualFold(stem[cut:], ext) {
		stem, ext = stem[:cut], stem[cut:]
	}
	stem = strings.Map(replaceUnsafe, stem)
	stem = strings.TrimLeft(stem, ". ") // a leading dot would hide the file
	if stem == "" {
		stem = "document"
	}
	room := maxBytes - len(suffix) - len(ext)
	stem = windowsShortName.ReplaceAllString(shorten(stem, room), "${1}_$2")
	if windowsDevice.MatchString(stem) {
		stem = shorten("_"+stem, room)
	}
	return stem + suffix + ext
}

func shorten(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

func replaceUnsafe(r rune) rune {
	if strings.ContainsRune(`/\:*?"<>|`, r) || r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
		return '_'
	}
	return r
}
