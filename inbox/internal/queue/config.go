package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// The defaults of a [Config].
const (
	DefaultWorkers = 32
	DefaultTimeout = 5 * time.Minute
)

const (
	maxRetries = 1000
	maxTimeout = 24 * time.Hour
)

// DefaultRetryDelays returns waits that grow to four hours and add up to over three days.
func DefaultRetryDelays() []time.Duration {
	growing := []time.Duration{
		time.Second, 5 * time.Second, 30 * time.Second,
		2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
		time.Hour, 2 * time.Hour,
	}
	return append(growing, slices.Repeat([]time.Duration{4 * time.Hour}, 18)...)
}

// Config is what the options of package inbox set.
type Config struct {
	Dispatcher  webhooks.Dispatcher
	Workers     int
	Timeout     time.Duration
	RetryDelays []time.Duration
	Logger      *slog.Logger
	Schema      string // PostgreSQL only
}

// NewConfig applies opts to the defaults and checks the result.
func NewConfig[Option ~func(*Config)](d webhooks.Dispatcher, opts []Option) (Config, error) {
	cfg := Config{Dispatcher: d, Workers: DefaultWorkers, Timeout: DefaultTimeout, RetryDelays: DefaultRetryDelays()}
	for _, opt := range opts {
		opt(&cfg)
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	return cfg, cfg.validate()
}

func (c Config) validate() error {
	switch {
	case callback.IsNil(c.Dispatcher):
		return errors.New("inbox: the dispatcher is nil: pass webhooks.Callbacks or an archive")
	case c.Workers < 1 || c.Workers > river.QueueNumWorkersMax:
		return fmt.Errorf("inbox: WithWorkers: the number must be from 1 to %d", river.QueueNumWorkersMax)
	case c.Timeout <= 0 || c.Timeout > maxTimeout:
		return errors.New("inbox: WithTimeout: the timeout must be positive and at most 24 hours")
	case len(c.RetryDelays) > maxRetries:
		return fmt.Errorf("inbox: WithRetryDelays: there can be at most %d delays", maxRetries)
	case slices.ContainsFunc(c.RetryDelays, func(d time.Duration) bool { return d < 0 }):
		return errors.New("inbox: WithRetryDelays: a delay is negative")
	}
	return nil
}

// qualify returns the name of one of the inbox's tables, for use in SQL.
func (c Config) qualify(table string) string {
	if c.Schema == "" {
		return table
	}
	return `"` + c.Schema + `".` + table
}

// riverLogger leaves out what River reports every few seconds when all is well.
func (c Config) riverLogger() *slog.Logger {
	return slog.New(warningsOnly{c.Logger.With("component", "bb-sign inbox").Handler()})
}

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
