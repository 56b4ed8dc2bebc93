package webhooks

import (
	"log/slog"
	"time"
)

// The defaults of a [Handler].
const (
	DefaultMaxBodyBytes = 1 << 20
	DefaultTimeout      = 5 * time.Minute
)

// An Option changes a default of a [Handler].
type Option func(*Handler)

// WithSecretFunc accepts further secrets beside the handler's own. The function is
// asked at each delivery, from many goroutines, so a rotation needs no restart.
// Empty secrets are skipped. To withdraw secrets too, use [NewTenantHandler].
func WithSecretFunc(secrets func() []string) Option {
	return func(h *Handler) { h.furtherSecrets = secrets }
}

// WithClock sets the clock that judges signatures and ages event ids. The default
// is [time.Now].
func WithClock(now func() time.Time) Option {
	return func(h *Handler) { h.clock = now }
}

// WithLogger sets where the causes of refusals and failures go. The default is
// [slog.Default]. Secrets and payloads are never logged.
func WithLogger(log *slog.Logger) Option {
	return func(h *Handler) { h.log = log }
}

// WithMaxBodyBytes sets the largest body accepted. The default is
// [DefaultMaxBodyBytes], which holds a completion of about 4,000 documents.
func WithMaxBodyBytes(n int64) Option {
	return func(h *Handler) { h.maxBodyBytes = n }
}

// WithTimeout sets when a callback's context ends. A callback that is still running a
// second later is abandoned: its delivery fails, and the retry starts a fresh run unless
// it has succeeded by then. Each member of [All] gets the whole time.
// The default is [DefaultTimeout].
func WithTimeout(d time.Duration) Option {
	return func(h *Handler) { h.timeout = d }
}
