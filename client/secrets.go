package client

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

const (
	maxMessageBytes = 512
	// shortestSecret keeps a placeholder such as "x" from blanking out a message.
	shortestSecret = 4
)

// secrets are the values of one request that a server or a transport might echo.
type secrets []string

// urlQuery runs to the quote that closes a quoted URL, which may hold spaces, and
// otherwise to the next space.
var urlQuery = regexp.MustCompile(`\?[^\s"'](?:(?:\\.|[^"\\\n])*(")|\S*)`)

// hide blanks out the secrets, and the query of any URL.
func (s secrets) hide(text string) string {
	for _, secret := range s {
		if len(secret) < shortestSecret {
			continue
		}
		for _, form := range []string{secret, url.PathEscape(secret), url.QueryEscape(secret)} {
			text = strings.ReplaceAll(text, form, "[hidden]")
		}
	}
	return urlQuery.ReplaceAllString(text, "?[hidden]$1")
}

// clean makes outside text fit for an error: nothing secret, one line, short.
func (s secrets) clean(text string) string {
	text = s.hide(text)
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) > maxMessageBytes {
		text = text[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// hideIn drops the URL that net/http puts in its errors, and cleans the rest. Its
// result unwraps only to causes that have nothing to hide, since error reporters print
// each level of a chain.
func (s secrets) hideIn(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	cause := err
	for level := err; level != nil; level = errors.Unwrap(level) {
		if text := level.Error(); s.hide(text) != text {
			cause = errors.Unwrap(level)
		}
	}
	return &cleanedError{s.clean(err.Error()), cause}
}

type cleanedError struct {
	text  string
	cause error
}

func (e *cleanedError) Error() string { return e.text }
func (e *cleanedError) Unwrap() error { return e.cause }
