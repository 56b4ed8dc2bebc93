package client

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// The defaults of a [Client].
const (
	DefaultAPIURL       = "https://sign-api.binarybridges.co"
	DefaultTokenURL     = "https://auth.binarybridges.co/realms/bbsign/protocol/openid-connect/token"
	DefaultMaxRetries   = 3
	DefaultStallTimeout = time.Minute
)

// An Option changes a default of [New].
type Option func(*settings)

// WithCredentials sets the OAuth2 client id and secret. The defaults are
// BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET.
func WithCredentials(id, secret string) Option {
	return func(s *settings) { s.clientID, s.clientSecret = id, secret }
}

// WithEndpoints sets both URLs, which must be HTTPS or on loopback. The API's may
// have a path prefix. The token URL may be empty only with [WithTokenSource]. The
// defaults are BBSIGN_BASE_URL and BBSIGN_TOKEN_URL, then [DefaultAPIURL] and
// [DefaultTokenURL].
func WithEndpoints(apiURL, tokenURL string) Option {
	return func(s *settings) { s.apiURL, s.tokenURL = apiURL, tokenURL }
}

// WithTokenSource takes tokens from source instead of exchanging credentials. The
// client caches each token, and asks again near its expiry or after a 401.
func WithTokenSource(source oauth2.TokenSource) Option {
	return func(s *settings) { s.tokenSource = source }
}

// WithHTTPClient sends every request through a copy of hc with our own redirect
// policy. Leave its Timeout unset, as that would cut large transfers short. The
// default honours the proxy variables of the environment.
func WithHTTPClient(hc *http.Client) Option {
	return func(s *settings) { s.httpClient = hc }
}

// WithMaxRetries sets how often a call is repeated after a failure that allows it.
// The default is [DefaultMaxRetries]; 0 turns retries off.
func WithMaxRetries(n int) Option {
	return func(s *settings) { s.maxRetries = n }
}

// WithStallTimeout sets how long an attempt may wait for an answer, and a transfer
// for its next bytes. The default is [DefaultStallTimeout].
func WithStallTimeout(d time.Duration) Option {
	return func(s *settings) { s.stallTimeout = d }
}

// WithLogger sets where retries are logged, at debug level. The default is
// [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(s *settings) { s.log = log }
}

type settings struct {
	apiURL, tokenURL       string
	clientID, clientSecret string
	tokenSource            oauth2.TokenSource
	httpClient             *http.Client
	maxRetries             int
	stallTimeout           time.Duration
	log                    *slog.Logger
}

func settingsFromEnv() settings {
	return settings{
		apiURL:       cmp.Or(strings.TrimSpace(os.Getenv("BBSIGN_BASE_URL")), DefaultAPIURL),
		tokenURL:     os.Getenv("BBSIGN_TOKEN_URL"),
		clientID:     os.Getenv("BBSIGN_CLIENT_ID"),
		clientSecret: os.Getenv("BBSIGN_CLIENT_SECRET"),
		maxRetries:   DefaultMaxRetries,
		stallTimeout: DefaultStallTimeout,
	}
}

// check tidies the settings and returns the first fault in them.
func (s *settings) check() error {
	for _, text := range []*string{&s.apiURL, &s.tokenURL, &s.clientID, &s.clientSecret} {
		*text = setting.Trim(*text)
	}
	s.apiURL = strings.TrimRight(s.apiURL, "/")
	if strings.EqualFold(s.apiURL, DefaultAPIURL) {
		s.tokenURL = cmp.Or(s.tokenURL, DefaultTokenURL)
	}
	if err := checkEndpoint(s.apiURL); err != nil {
		return fmt.Errorf("the API URL (BBSIGN_BASE_URL or WithEndpoints) %w", err)
	}
	switch {
	case s.maxRetries < 0:
		return errors.New("WithMaxRetries: the count must not be negative")
	case s.stallTimeout <= 0:
		return errors.New("WithStallTimeout: the timeout must be positive")
	case s.tokenSource != nil:
		return nil
	case s.tokenURL == "":
		return errors.New("a custom API URL needs its own token URL, or it would be sent production tokens: set BBSIGN_TOKEN_URL or pass one to WithEndpoints")
	}
	if err := checkEndpoint(s.tokenURL); err != nil {
		return fmt.Errorf("the token URL (BBSIGN_TOKEN_URL or WithEndpoints) %w", err)
	}
	return nil
}

// checkEndpoint does not quote the URL, which could hold a password.
func checkEndpoint(text string) error {
	u, err := url.Parse(text)
	if err != nil {
		return errors.New("is not a URL: check it for quotes and spaces")
	}
	if u.User != nil || strings.ContainsAny(text, "?#") {
		return errors.New("must not have a user, a query or a fragment")
	}
	return checkSecure(u)
}
