package inbox

import (
	"log/slog"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
)

// The defaults of an [Inbox].
const (
	DefaultWorkers = queue.DefaultWorkers // 32
	DefaultTimeout = queue.DefaultTimeout // five minutes
)

// An Option changes a default of inboxsqlite.Open or inboxpg.Open.
type Option func(*queue.Config)

// WithWorkers sets how many callbacks this process runs at once. The default is
// [DefaultWorkers].
func WithWorkers(n int) Option {
	return func(c *queue.Config) { c.Workers = n }
}

// WithTimeout sets when a callback's context ends. The default is [DefaultTimeout], and
// the most is 24 hours. The work of a process that died runs again within a minute
// of this timeout, so give all replicas the same one.
func WithTimeout(d time.Duration) Option {
	return func(c *queue.Config) { c.Timeout = d }
}

// WithRetryDelays sets the wait after each failure of a callback; each is lengthened
// by up to a tenth at random. When they run out, the event is kept as failed: with no
// delays, that is at its first failure. The default is [DefaultRetryDelays].
func WithRetryDelays(delays ...time.Duration) Option {
	return func(c *queue.Config) { c.RetryDelays = slices.Clone(delays) }
}

// DefaultRetryDelays returns 1 s, 5 s, 30 s, 2 min, 10 min, 30 min, 1 h, 2 h and
// eighteen times 4 h: a little over three days in all.
func DefaultRetryDelays() []time.Duration { return queue.DefaultRetryDelays() }

// WithLogger sets where failed callbacks and database trouble are reported. The
// default is what [slog.Default] returns at Open. Payloads are never logged.
func WithLogger(log *slog.Logger) Option {
	return func(c *queue.Config) { c.Logger = log }
}
