package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	maxRetries   = 1000
	maxTimeout   = 24 * time.Hour
	maxNameBytes = 500
)

// Config is what the options of package inbox set.
type Config struct {
	Dispatcher  webhooks.Dispatcher
	Owner       store.Owner
	Workers     int
	Timeout     time.Duration
	RetryDelays []time.Duration
	Logger      *slog.Logger
	Tracers     trace.TracerProvider
	Meters      metric.MeterProvider
	Schema      string // PostgreSQL only
}

// Complete fills in what the process supplies, and checks the result.
func (c *Config) Complete() error {
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Tracers = cmp.Or(c.Tracers, otel.GetTracerProvider())
	c.Meters = cmp.Or(c.Meters, otel.GetMeterProvider())
	if !c.Owner.Chosen {
		c.Owner.Name = programName()
	}
	switch name := c.Owner.Name; {
	case callback.IsNil(c.Dispatcher):
		return errors.New("inbox: the dispatcher is nil, or an All that is empty or has a nil member: pass webhooks.Callbacks or an archive")
	case !c.Owner.Chosen && name == "" && !doesNothing(c.Dispatcher):
		return errors.New(`inbox: the program has no package path by which to own its store: pass inbox.WithName, or build it as a package ("go run ." and not "go run main.go")`)
	case c.Owner.Chosen && name == "" || len(name) > maxNameBytes || name != storable(name):
		return fmt.Errorf("inbox: WithName: the name must be 1 to %d bytes of printable text", maxNameBytes)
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

// programName is the path of the main package, if it has one. All programs that are built
// from a list of files have the same path, and nothing else tells them apart reliably.
func programName() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "command-line-arguments" {
		return info.Path
	}
	return ""
}

// doesNothing reports whether d would finish every event without running anything.
func doesNothing(d callback.Dispatcher) bool {
	switch d := d.(type) {
	case webhooks.Callbacks:
		return reflect.ValueOf(d).IsZero()
	case *webhooks.Callbacks:
		return doesNothing(*d)
	case callback.All:
		return !slices.ContainsFunc(d, func(member callback.Dispatcher) bool { return !doesNothing(member) })
	}
	return false
}

// riverLogger leaves out what River reports every few seconds when all is well.
func (c Config) riverLogger() *slog.Logger {
	return slog.New(warningsOnly{c.Logger.With("component", "bb-sign inbox").Handler()})
}

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
