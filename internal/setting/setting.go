// Package setting has the one rule for values that people keep in files and variables:
// secrets, ids and URLs.
package setting

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The refusals of [Tidy]. Each reads on from the setting's name, and quotes no value.
var (
	ErrLoneQuote = errors.New("has a quote at one end only: remove it")
	ErrNotText   = errors.New("has an invisible character or is not UTF-8 text: copy it again as bb-sign shows it, without decoding it")
)

// Tidy drops what an editor, a shell or "docker --env-file" leaves around a value: a
// byte order mark, white space and quotes. It refuses what cannot be mended without a
// guess. An empty value is no error. It does not allocate.
func Tidy(value string) (string, error) {
	value = Trim(value)
	opened, closed := strings.TrimLeftFunc(value, isQuote) != value, strings.TrimRightFunc(value, isQuote) != value
	if opened != closed {
		return "", ErrLoneQuote
	}
	value = strings.TrimSpace(strings.TrimFunc(value, isQuote))
	for _, r := range value {
		if r == utf8.RuneError || !strconv.IsPrint(r) {
			return "", ErrNotText
		}
	}
	return value, nil
}

// Trim drops only a byte order mark and white space.
func Trim(value string) string { return strings.TrimSpace(strings.TrimPrefix(value, "\ufeff")) }

// TrimCopied is for text, such as a name or a spreadsheet's cell. With the white space around
// it, it drops the zero-width spaces that copying brings along.
func TrimCopied(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

func isQuote(r rune) bool { return strings.ContainsRune("\"'`“”‘’", r) }
