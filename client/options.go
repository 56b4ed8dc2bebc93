package client

import (
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/oauth2"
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
	return func(s *settings) {
		s.clientID, s.clientSecret = named{id, "the client id"}, named{secret, "the client secret"}
	}
}

// WithEndpoints sets both URLs, which must be HTTPS or on loopback. The API's may
// have a path prefix. The token URL may be empty only with [WithTokenSource]. The
// defaults are BBSIGN_BASE_URL and BBSIGN_TOKEN_URL, then [DefaultAPIURL] and
// [DefaultTokenURL].
func WithEndpoints(apiURL, tokenURL string) Option {
	return func(s *settings) {
		s.apiURL, s.tokenURL = named{apiURL, "WithEndpoints: the API URL"}, named{tokenURL, "WithEndpoints: the token URL"}
	}
}

// WithPlainHTTP allows http:// to any host, for an emulator in another container. It
// has no effect if either URL is one of bb-sign's own. The default is BBSIGN_PLAIN_HTTP,
// and then loopback only.
func WithPlainHTTP() Option {
	return func(s *settings) { s.plainHTTP = named{"true", "WithPlainHTTP"} }
}

// WithTokenSource takes tokens from source instead of exchanging credentials. The
// client caches each token, and asks again near its expiry and once after a 401.
// The sources of package oauth2 cache too, and give the same token until it expires,
// so with them that call ends with [ErrUnauthorized].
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

// WithLogger sets where the client logs: retries at debug level, and as warnings what
// it had to pass over. The default is [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(s *settings) { s.log = log }
}
