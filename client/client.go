package client

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// A Client calls bb-sign with one credential. It is safe for concurrent use; share
// one, so that calls share a token and connections.
type Client struct {
	baseURL      string
	api          *http.Client
	storage      *http.Client
	tokens       *tokenCache
	maxRetries   int
	stallTimeout time.Duration
	log          *slog.Logger
	schemes      schemePolicy
	trace        Trace
}

// New returns a client. What no option sets comes from BBSIGN_CLIENT_ID,
// BBSIGN_CLIENT_SECRET, BBSIGN_BASE_URL and BBSIGN_TOKEN_URL, and then from the
// production defaults. It makes no request, and needs no credentials for the
// operations that are public.
//
// White space and quotes around a setting are dropped, wherever it came from.
func New(opts ...Option) (*Client, error) {
	s := settingsFromEnv()
	for _, opt := range opts {
		opt(&s)
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}

	// A redirect could carry the token or the secret to another origin.
	api := *cmp.Or(s.httpClient, defaultHTTPClient)
	api.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	storage := api
	storage.CheckRedirect = s.schemes.followStorageRedirect

	return &Client{
		baseURL:      s.apiURL.value,
		schemes:      s.schemes,
		trace:        s.trace,
		api:          &api,
		storage:      &storage,
		tokens:       newTokenCache(s, &api),
		maxRetries:   s.maxRetries,
		stallTimeout: s.stallTimeout,
		log:          s.log,
	}, nil
}

// defaultHTTPClient keeps to HTTP/1.1, where a connection that the server retires
// cannot take a write in flight with it.
var defaultHTTPClient = &http.Client{Transport: &http.Transport{
	Proxy:                 http.ProxyFromEnvironment,
	DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout:   10 * time.Second,
	ExpectContinueTimeout: time.Second,
	MaxIdleConnsPerHost:   64,
	// Load balancers commonly drop a connection after 60 s. A write sent just then
	// would have an unknown outcome.
	IdleConnTimeout: 45 * time.Second,
}}

// logger follows slog.SetDefault even when that is called after New.
func (c *Client) logger() *slog.Logger { return cmp.Or(c.log, slog.Default()) }
