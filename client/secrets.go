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

// clean makes outside text fit for an error: no secret or URL query, one line, short.
func (s secrets) clean(text string) string {
	for _, secret := range s {
		if len(secret) < shortestSecret {
			continue
		}
		for _, form := range []string{secret, url.PathEscape(secret), url.QueryEscape(secret)} {
			text = strings.ReplaceAll(text, form, "[hidden]")
		}
	}
	text = urlQuery.ReplaceAllString(text, "?[hidden]")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) > maxMessageBytes {
		text = text[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// hideIn drops the URL that net/http puts in its errors, and cleans the rest.
func (s secrets) hideIn(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return &cleanedError{s.clean(err.Error()), err}
}

type cleanedError struct {
	text  string
	cause error
}

func (e *cleanedError) Error() string { return e.text }
func (e *cleanedError) Unwrap() error { return e.cause }
