package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/riverqueue/river"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	// CrashAllowance is how many runs an event has beyond its retries. Crashes thus
	// cost it no retries, yet one that kills the process does not do so for ever.
	CrashAllowance = 20
	// slotWait is how long a job waits for a free worker before it is put back.
	slotWait     = time.Second
	maxTextBytes = 8 << 10
)

// jobArgs is a stored event as River hands it over.
type jobArgs struct {
	store.Record
	retryIn time.Duration // never stored; Work sets it for NextRetry
}

func (jobArgs) Kind() string { return store.JobKind }

// A worker runs the callback for a stored event and decides what follows a failure.
type worker struct {
	river.WorkerDefaults[jobArgs]
	cfg       Config
	telemetry *telemetry
	// working is the parent of the callbacks' contexts. River's own context carries our
	// client, which the application would get from river.ClientFromContext.
	working context.Context
	// slots holds the queues to one limit together, since River limits each alone.
	slots chan struct{}
}

func newWorker(working context.Context, cfg Config, t *telemetry) *worker {
	return &worker{cfg: cfg, telemetry: t, working: working, slots: make(chan struct{}, cfg.Workers)}
}

func (w *worker) Work(_ context.Context, job *river.Job[jobArgs]) error {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-time.After(slotWait):
		return river.JobSnooze(0)
	}

	ctx := webhooks.ContextWithTenant(w.working, string(job.Args.Tenant))
	ctx, end := w.telemetry.startRun(ctx, job.Args.Record, job.Attempt)
	err := w.dispatch(ctx, job.Args.Body)
	defer end(err)
	switch failures := earlierFailures(job); {
	case err == nil:
		return nil
	case w.working.Err() != nil: // ended by Close, which is not the event's fault
		return river.JobSnooze(0)
	case onlyUnreadable(err):
		return river.JobCancel(w.report(ctx, slog.LevelError, "bb-sign event cannot be read, and is kept as failed; a newer SDK may be needed", job, err))
	case failures < len(w.cfg.RetryDelays) && job.Attempt < job.MaxAttempts:
		job.Args.retryIn = w.cfg.RetryDelays[failures]
		return w.report(ctx, slog.LevelWarn, "bb-sign event failed and will be tried again", job, err)
	default:
		return river.JobCancel(w.report(ctx, slog.LevelError, "bb-sign event has no retries left, and is kept as failed", job, err))
	}
}

func (w *worker) dispatch(ctx context.Context, body []byte) error {
	event, err := events.Parse(body)
	if malformed, ok := errors.AsType[*events.Malformed](err); ok {
		event = malformed
	} else if err != nil {
		return unparsed{err}
	}
	return defused(callback.Dispatch(ctx, w.cfg.Timeout, w.cfg.Dispatcher, event))
}

// defused replaces an error whose methods panic, as when it is or wraps a nil pointer.
func defused(err error) (safe error) {
	defer func() {
		if v := recover(); v != nil {
			safe = fmt.Errorf("the callback returned an error whose methods panic: %v", v)
		}
	}()
	if err != nil {
		_, _ = err.Error(), errors.Is(err, errClosed) // which unwraps all of it
	}
	return err
}

// unparsed is the error for stored bytes that are no event at all.
type unparsed struct{ error }

// onlyUnreadable reports whether err says nothing but that the event cannot be read, so
// that a retry could not help. If an archive beside the callbacks failed too, it could.
func onlyUnreadable(err error) bool {
	switch err := err.(type) { //nolint:errorlint // every branch of the tree must agree, which errors.As cannot tell
	case *events.Malformed, unparsed:
		return true
	case interface{ Unwrap() []error }:
		return len(err.Unwrap()) > 0 && !slices.ContainsFunc(err.Unwrap(), func(e error) bool { return !onlyUnreadable(e) })
	case interface{ Unwrap() error }:
		return onlyUnreadable(err.Unwrap())
	}
	return false
}

// report logs a failure and returns the error to store. That has only the text of
// err, or River would obey a JobCancel or JobSnooze that it happens to wrap.
func (w *worker) report(ctx context.Context, level slog.Level, message string, job *river.Job[jobArgs], err error) error {
	text := storable(err.Error())
	attrs := []slog.Attr{
		slog.String("event_id", storable(string(job.Args.ID))), slog.String("type", storable(string(job.Args.Type))),
		slog.Int("attempt", job.Attempt), slog.String("error", text),
	}
	if len(job.Args.Tenant) > 0 {
		attrs = append(attrs, slog.String("tenant", storable(string(job.Args.Tenant))))
	}
	w.cfg.Logger.LogAttrs(ctx, level, message, attrs...)
	return errors.New(store.FailurePrefix + text)
}

// NextRetry is asked after Work fails, and also when River rescues the job of a dead
// process. That is no reason to back off, and retryIn is then zero.
func (w *worker) NextRetry(job *river.Job[jobArgs]) time.Time {
	delay := job.Args.retryIn
	return time.Now().Add(delay).Add(rand.N(delay/10 + 1))
}

func earlierFailures(job *river.Job[jobArgs]) int {
	n := 0
	for _, e := range job.Errors {
		if strings.Contains(e.Error, store.FailurePrefix) {
			n++
		}
	}
	return n
}

// storable returns text that any database accepts. River records outcomes in batches,
// and one NUL would make PostgreSQL refuse a batch again and again.
func storable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			return r
		}
		return unicode.ReplacementChar
	}, text[:min(len(text), maxTextBytes)])
}
