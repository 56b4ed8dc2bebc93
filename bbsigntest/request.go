package bbsigntest

import (
	"context"
	"net/http"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/dispatch"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A RequestOption changes a default of [NewRequest].
type RequestOption func(*requestConfig)

type requestConfig struct {
	signedAt  time.Time
	oldSecret string
}

// WithSignedAt sets the time in the signature, to make a stale one. The default is now.
func WithSignedAt(t time.Time) RequestOption {
	return func(c *requestConfig) { c.signedAt = t }
}

// WithOldSecret adds a second signature, as during a rotation.
func WithOldSecret(secret string) RequestOption {
	return func(c *requestConfig) { c.oldSecret = secret }
}

// NewRequest returns a delivery of event to url, signed with secret. Pass it to a
// handler's ServeHTTP, for which url can be just a path, or to an [http.Client].
// The body is the event's Raw field. NewRequest panics on a malformed url.
func NewRequest(url string, event events.Event, secret string, opts ...RequestOption) *http.Request {
	cfg := requestConfig{signedAt: time.Now()}
	for _, opt := range opts {
		opt(&cfg)
	}
	r, err := dispatch.NewRequest(context.Background(), url, event.Metadata(), cfg.signedAt, secret, cfg.oldSecret)
	return must(r, named(err))
}
