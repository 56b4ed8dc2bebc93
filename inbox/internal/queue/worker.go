package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"
	"unicode"

	"github.com/riverqueue/river"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	// crashAllowance is how many runs an event has beyond its retries. Crashes thus
	// cost it no retries, yet one that kills the process does not do so for ever.
	crashAllowance = 20
	// rescuedText is the error that River records for a run that never reported back.
	rescuedText  = "Stuck job rescued by JobRescuer"
	maxTextBytes = 8 << 10
)

// A worker runs the callback for a stored event and decides what follows a failure.
type worker struct {
	river.WorkerDefaults[record]
	dispatcher webhooks.Dispatcher
	timeout    time.Duration
	delays     []time.Duration
	log        *slog.Logger
}

func newWorker(cfg Config) *worker {
	return &worker{dispatcher: cfg.Dispatcher, timeout: cfg.Timeout, delays: cfg.RetryDelays, log: cfg.Logger}
}

func (w *worker) Work(ctx context.Context, job *river.Job[record]) error {
	job.Args.worked = true
	event, err := events.Parse(job.Args.Body)
	if err != nil {
		return river.JobCancel(w.report(ctx, slog.LevelError, "bb-sign event cannot be read, and is kept as failed; a newer SDK may be needed", job, err))
	}
	ctx = webhooks.ContextWithTenant(ctx, string(job.Args.Tenant))
	switch err := callback.Dispatch(ctx, w.timeout, w.dispatcher, event); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled): // by Close, which is not the event's fault
		return river.JobSnooze(0)
	case earlierFailures(job) < len(w.delays) && job.Attempt < job.MaxAttempts:
		return w.report(ctx, slog.LevelWarn, "bb-sign event failed and will be tried again", job, err)
	default:
		return river.JobCancel(w.report(ctx, slog.LevelError, "bb-sign event has no retries left, and is kept as failed", job, err))
	}
}

// report logs a failure and returns the error to store. That has only the text of
// err, or River would obey a JobCancel or JobSnooze that it happens to wrap.
func (w *worker) report(ctx context.Context, level slog.Level, message string, job *river.Job[record], err error) error {
	text := storable(fmt.Sprint(errors.Join(err))) // describes an Error method that panics, even on a nil pointer
	w.log.Log(ctx, level, message,
		"event_id", storable(string(job.Args.ID)), "type", storable(string(job.Args.Type)), "attempt", job.Attempt, "error", text)
	return errors.New(text)
}

// NextRetry is asked after Work fails, and also when River rescues the job of a dead
// process. That is no reason to back off.
func (w *worker) NextRetry(job *river.Job[record]) time.Time {
	if !job.Args.worked {
		return time.Now()
	}
	delay := w.delays[earlierFailures(job)]
	return time.Now().Add(delay).Add(rand.N(delay/10 + 1))
}

func earlierFailures(job *river.Job[record]) int {
	n := 0
	for _, e := range job.Errors {
		if e.Error != rescuedText {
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
