package inbox

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// The defaults of an [Inbox].
const (
	DefaultWorkers = 32
	DefaultTimeout = 5 * time.Minute
)

// An Option changes a default of inboxsqlite.Open or inboxpg.Open.
type Option func(*config)

type config = queue.Config

func defaults() config {
	return config{Workers: DefaultWorkers, Timeout: DefaultTimeout, RetryDelays: DefaultRetryDelays()}
}

// WithName names the application that owns the store. The first inbox to run a store's
// events records its name there, and Open refuses any other. The default is the path of
// the program's main package, so choose a name if that may change, or if several
// programs run the same callbacks. A program that is built from a list of files, as by
// "go run main.go", has no such path and needs a name. One process can open a store twice
// only if both calls give the same name.
func WithName(name string) Option {
	return func(c *config) { c.Owner = store.Owner{Name: strings.TrimSpace(name), Chosen: true} }
}

// WithWorkers sets how many callbacks this process runs at once. The default is
// [DefaultWorkers].
func WithWorkers(n int) Option {
	return func(c *config) { c.Workers = n }
}

// WithTimeout sets when a callback's context ends; each member of webhooks.All has this
// long. The default is [DefaultTimeout], and the most is 24 hours. The work of a process
// that died runs again within a minute of the longest that it could have taken, so give
// all replicas the same timeout.
func WithTimeout(d time.Duration) Option {
	return func(c *config) { c.Timeout = d }
}

// WithRetryDelays sets the wait after each failure of a callback; each is lengthened
// by up to a tenth at random. When they run out, the event is kept as failed: with no
// delays, that is at its first failure. The default is [DefaultRetryDelays].
func WithRetryDelays(delays ...time.Duration) Option {
	return func(c *config) { c.RetryDelays = slices.Clone(delays) }
}

// DefaultRetryDelays returns 1 s, 5 s, 30 s, 2 min, 10 min, 30 min, 1 h, 2 h and
// eighteen times 4 h: a little over three days in all.
func DefaultRetryDelays() []time.Duration {
	growing := []time.Duration{
		time.Second, 5 * time.Second, 30 * time.Second,
		2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
		time.Hour, 2 * time.Hour,
	}
	return append(growing, slices.Repeat([]time.Duration{4 * time.Hour}, 18)...)
}

// WithLogger sets where failed callbacks and database trouble are reported. The
// default is what [slog.Default] returns at Open. Payloads are never logged.
func WithLogger(log *slog.Logger) Option {
	return func(c *config) { c.Logger = log }
}

// WithTracerProvider sets where spans go. The default is OpenTelemetry's global provider.
func WithTracerProvider(p trace.TracerProvider) Option {
	return func(c *config) { c.Tracers = p }
}

// WithMeterProvider sets where metrics go. The default is OpenTelemetry's global provider.
func WithMeterProvider(p metric.MeterProvider) Option {
	return func(c *config) { c.Meters = p }
}
