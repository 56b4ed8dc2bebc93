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

var urlQuery = regexp.MustCompile(`\?[^\s"'=]+=[^\s"']*`)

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
	return urlQuery.ReplaceAllString(text, "?[hidden]")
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
		if text := level.Error(); s.hide(text) != text || strings.Contains(text, "?") {
			cause = errors.Unwrap(level)
		}
	}
	// A URL that cannot be parsed is quoted as it came, so its query may end anywhere.
	text, _, hasQuery := strings.Cut(err.Error(), "?")
	if hasQuery {
		text += "?[hidden]"
	}
	return &cleanedError{s.clean(text), cause}
}

type cleanedError struct {
	text  string
	cause error
}

func (e *cleanedError) Error() string { return e.text }
func (e *cleanedError) Unwrap() error { return e.cause }
