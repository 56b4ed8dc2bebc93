package send

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// oddSpace is a tab, a line break or a no-break space.
var oddSpace = regexp.MustCompile(` *[\t\r\n\v\x{2028}\x{2029}]\s*|\x{a0}`)

// tidyLine returns text as one line, with its accents composed, so that the same words
// from two keyboards are the same bytes.
func tidyLine(typed string) (string, error) {
	text := norm.NFC.String(setting.TrimCopied(oddSpace.ReplaceAllString(typed, " ")))
	switch {
	case text == "":
		return "", errors.New("it is empty")
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }):
		return text, errors.New("it has a control character")
	}
	return text, checkEncoding(text)
}

func checkEncoding(text string) error {
	if strings.ContainsRune(text, utf8.RuneError) { // which also finds bytes that are not UTF-8
		return errors.New("it is not UTF-8, or lost a letter in another encoding: type it again")
	}
	// UTF-8 that was once read as Windows-1252 has "Ã±" for "ñ", and turns back into UTF-8.
	if strings.ContainsAny(text, "ÂÃÄÅÐâ") {
		if meant, err := charmap.Windows1252.NewEncoder().String(text); err == nil && utf8.ValidString(meant) {
			return fmt.Errorf("%q was garbled by another encoding, and seems to mean %q", text, meant)
		}
	}
	return nil
}
