package bbsigntest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// An Option changes a default of [NewServer] or [Start].
type Option func(*config)

type config struct {
	address         string
	storagePort     int
	clientSecret    string
	allowedHosts    []string
	deliveryTimeout time.Duration
	logger          *slog.Logger
	middleware      func(http.Handler) http.Handler
	organization    api.Settings
}

func newConfig(opts []Option) (*config, error) {
	cfg := &config{
		address:         "127.0.0.1:0",
		clientSecret:    rand.Text(),
		deliveryTimeout: 30 * time.Second,
		logger:          slog.New(slog.DiscardHandler),
		middleware:      func(h http.Handler) http.Handler { return h },
		organization:    api.DefaultSettings(),
	}
	for _, opt := range opts {
		opt(cfg)
	}
	var err error
	if cfg.clientSecret, err = setting.Tidy(cfg.clientSecret); err != nil {
		return nil, fmt.Errorf("WithClientSecret: the secret %w", err)
	}
	switch {
	case cfg.address == "":
		return nil, errors.New("WithAddress: the address is empty")
	case cfg.clientSecret == "":
		return nil, errors.New("WithClientSecret: the secret is empty")
	case cfg.deliveryTimeout <= 0:
		return nil, errors.New("WithDeliveryTimeout: the timeout must be positive")
	case cfg.logger == nil:
		return nil, errors.New("WithLogger: the logger is nil")
	case cfg.middleware == nil:
		return nil, errors.New("WithMiddleware: the function is nil")
	case cfg.organization.ArchiveAfter < 0 || cfg.organization.DeleteAfter <= cfg.organization.ArchiveAfter:
		return nil, errors.New("WithRetention: archiveAfter must be at least zero and less than deleteAfter")
	case cfg.organization.UploadLimit <= 0:
		return nil, errors.New("WithUploadLimit: the limit must be positive")
	}
	for _, key := range cfg.organization.LabelKeys {
		if err := api.CheckLabelKey(key); err != nil {
			return nil, fmt.Errorf("WithLabelKeys: %w", err)
		}
	}
	return cfg, nil
}

// WithAddress sets the host and port of the API and the token endpoint. The default is
// a free port of 127.0.0.1.
func WithAddress(hostPort string) Option {
	return func(c *config) { c.address = hostPort }
}

// WithStoragePort sets the port that serves files, on the API's host. The default is a
// free one. A download link has this port, and the host name that the API was called by.
func WithStoragePort(port uint16) Option {
	return func(c *config) { c.storagePort = int(port) }
}

// WithClientSecret sets the secret of the API credentials. The default is random.
func WithClientSecret(secret string) Option {
	return func(c *config) { c.clientSecret = secret }
}

// WithAllowedHosts lets subscriptions point at these host names or IP addresses,
// such as a neighbouring container. By default deliveries go only to loopback.
func WithAllowedHosts(hosts ...string) Option {
	return func(c *config) { c.allowedHosts = append(c.allowedHosts, hosts...) }
}

// WithDeliveryTimeout sets how long, in real time, an attempt waits for its answer.
// The default is 30 seconds.
func WithDeliveryTimeout(d time.Duration) Option {
	return func(c *config) { c.deliveryTimeout = d }
}

// WithLogger logs each delivery attempt, with no secret, URL or payload. By default
// nothing is logged.
func WithLogger(logger *slog.Logger) Option {
	return func(c *config) { c.logger = logger }
}

// WithMiddleware wraps the handlers of both origins, the API and storage: to add
// latency, say, or to record traffic.
func WithMiddleware(wrap func(http.Handler) http.Handler) Option {
	return func(c *config) { c.middleware = wrap }
}

// WithRetention sets how long after completion files go to cold storage, and how
// long each file is kept: an original from its upload, a signed copy from completion
// and a certificate from its issue, rounded up to midnight UTC. The defaults are 90 and
// 365 days. With a zero archiveAfter, as under bb-sign's standard policy, nothing goes
// to cold storage.
func WithRetention(archiveAfter, deleteAfter time.Duration) Option {
	return func(c *config) { c.organization.ArchiveAfter, c.organization.DeleteAfter = archiveAfter, deleteAfter }
}

// WithWorkspaces adds workspaces with these names. By default there is only General.
func WithWorkspaces(names ...string) Option {
	return func(c *config) { c.organization.Workspaces = append(c.organization.Workspaces, names...) }
}

// WithLabelKeys creates label keys, as only an administrator can. An envelope with any
// other key is refused. By default there are none but those of each [Sample].
func WithLabelKeys(keys ...string) Option {
	return func(c *config) { c.organization.LabelKeys = append(c.organization.LabelKeys, keys...) }
}

// WithUploadLimit sets how many bytes of uploads may be without an envelope. The
// default is bb-sign's 500 MB.
func WithUploadLimit(bytes int64) Option {
	return func(c *config) { c.organization.UploadLimit = bytes }
}
