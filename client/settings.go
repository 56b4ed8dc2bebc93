package client

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

type settings struct {
	apiURL, tokenURL       named
	clientID, clientSecret named
	plainHTTP              named
	tokenSource            oauth2.TokenSource
	httpClient             *http.Client
	maxRetries             int
	stallTimeout           time.Duration
	log                    *slog.Logger
	trace                  Trace

	schemes schemePolicy // set by check
}

// A named is a setting with the name by which its user knows it, for errors.
type named struct{ value, name string }

const baseURLVariable = "BBSIGN_BASE_URL"

func settingsFromEnv() settings {
	env := func(name string) named { return named{os.Getenv(name), name} }
	return settings{
		apiURL:       env(baseURLVariable),
		tokenURL:     env("BBSIGN_TOKEN_URL"),
		clientID:     env("BBSIGN_CLIENT_ID"),
		clientSecret: env("BBSIGN_CLIENT_SECRET"),
		plainHTTP:    env("BBSIGN_PLAIN_HTTP"),
		maxRetries:   DefaultMaxRetries,
		stallTimeout: DefaultStallTimeout,
	}
}

// check tidies the settings, fills in defaults, and returns the first fault.
func (s *settings) check() (err error) {
	if s.tokenSource != nil {
		s.tokenURL, s.clientID, s.clientSecret = named{}, named{}, named{} // unused
	}
	for _, text := range []*named{&s.apiURL, &s.tokenURL, &s.clientID, &s.clientSecret, &s.plainHTTP} {
		if text.value, err = setting.Tidy(text.value); err != nil {
			return fmt.Errorf("%s %w", text.name, err)
		}
	}
	switch {
	case s.maxRetries < 0:
		return errors.New("WithMaxRetries: the count must not be negative")
	case s.stallTimeout <= 0:
		return errors.New("WithStallTimeout: the timeout must be positive")
	}
	return s.checkEndpoints()
}

func (s *settings) checkEndpoints() error {
	if s.apiURL == (named{name: baseURLVariable}) {
		s.apiURL.value = DefaultAPIURL
	}
	s.apiURL.value = strings.TrimRight(s.apiURL.value, "/")
	if s.tokenURL.value == "" && s.tokenSource == nil && strings.EqualFold(s.apiURL.value, DefaultAPIURL) {
		s.tokenURL.value = DefaultTokenURL
	}
	asked, err := strconv.ParseBool(strings.ToLower(s.plainHTTP.value))
	if err != nil && s.plainHTTP.value != "" {
		return fmt.Errorf("%s must be 1 or 0", s.plainHTTP.name)
	}
	s.schemes = schemePolicy{plainHTTP: asked, production: isProduction(s.apiURL.value) || isProduction(s.tokenURL.value)}

	if err := s.checkEndpoint(s.apiURL); err != nil || s.tokenSource != nil {
		return err
	}
	if s.tokenURL.value == "" {
		return fmt.Errorf("%s is not set: a custom API URL needs its own token URL, or it would be sent production tokens", s.tokenURL.name)
	}
	return s.checkEndpoint(s.tokenURL)
}

// checkEndpoint does not quote the URL, which could hold a password.
func (s *settings) checkEndpoint(endpoint named) error {
	u, err := url.Parse(endpoint.value)
	switch {
	case err != nil:
		err = errors.New("is not a URL: check it for spaces")
	case u.User != nil || strings.ContainsAny(endpoint.value, "?#"):
		err = errors.New("must not have a user, a query or a fragment")
	default:
		err = s.schemes.check(u)
	}
	if errors.Is(err, errPlainHTTP) && s.apiURL.name != baseURLVariable { // the URLs were given in code
		err = fmt.Errorf("%w or pass WithPlainHTTP", err)
	}
	if err != nil {
		return fmt.Errorf("%s %w", endpoint.name, err)
	}
	return nil
}
