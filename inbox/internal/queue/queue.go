// Package queue is the working half of an inbox: it stores events in batches, and has
// River run their callbacks.
package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

const (
	keepForever = -1
	// pollInterval is how often workers look for retries and for other replicas' events.
	pollInterval = 500 * time.Millisecond
	// recordTime is what River needs to store the outcome of a run.
	recordTime = time.Second
)

var errClosed = errors.New("the inbox is closed")

// A Queue stores events and runs their callbacks.
type Queue struct {
	db        store.Database
	maxRuns   int
	telemetry *telemetry
	writer    *writer
	jobs      store.Client // nil if the dispatcher does nothing
	wakers    map[string]waker

	release         func() // gives up this process's claim on the store
	cancelCallbacks context.CancelFunc
	closeOnce       sync.Once
	closing         chan struct{}
	closed          chan struct{}
	closeErr        error // set before closed is
}

// Open migrates db, claims it and starts the workers. It owns db from then on, even if it fails.
func Open(ctx context.Context, db store.Database, cfg Config) (*Queue, error) {
	t, err := newTelemetry(cfg)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	q := &Queue{
		db:              db,
		maxRuns:         1 + len(cfg.RetryDelays) + CrashAllowance,
		telemetry:       t,
		release:         func() {},
		cancelCallbacks: func() {},
		closing:         make(chan struct{}),
		closed:          make(chan struct{}),
	}
	q.writer = startWriter(q.closing, q.insert)
	if doesNothing(cfg.Dispatcher) {
		cfg.Logger.WarnContext(ctx, "bb-sign inbox has no callback, so it stores events and runs none")
		err = store.Migrate(ctx, db)
	} else {
		err = q.startWorkers(ctx, cfg)
	}
	if err != nil {
		return nil, errors.Join(err, q.Close(context.WithoutCancel(ctx)))
	}
	return q, nil
}

// startWorkers gives the workers a context of their own, which ctx can end only
// while they start.
func (q *Queue) startWorkers(ctx context.Context, cfg Config) error {
	release, err := store.Claim(ctx, q.db, cfg.Owner)
	if err != nil {
		return err
	}
	working, cancel := context.WithCancel(context.Background())
	q.release, q.cancelCallbacks = release, cancel
	jobs, err := q.db.River().NewClient(riverConfig(cfg, newWorker(working, cfg, q.telemetry)))
	if err != nil {
		return err
	}
	q.jobs, q.wakers = jobs, startWakers(working, jobs)
	detach := context.AfterFunc(ctx, cancel)
	err = jobs.Start(working)
	if !detach() {
		return ctx.Err()
	}
	return err
}

func riverConfig(cfg Config, w *worker) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	queues := map[string]river.QueueConfig{}
	for _, name := range store.Queues {
		queues[name] = river.QueueConfig{MaxWorkers: cfg.Workers}
	}
	longestRun := slotWait + callback.Longest(cfg.Timeout, cfg.Dispatcher)
	return &river.Config{
		ID:         rand.Text(), // River's own can be the same for replicas that start together
		Schema:     cfg.Schema,
		Logger:     cfg.riverLogger(),
		Workers:    workers,
		Queues:     queues,
		Middleware: []rivertype.Middleware{river.JobInsertMiddlewareFunc(insertNothing)},

		PollOnly:          true,
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: pollInterval,

		JobTimeout:           longestRun,
		RescueStuckJobsAfter: longestRun + recordTime,

		CompletedJobRetentionPeriod: store.RememberFor,
		CancelledJobRetentionPeriod: keepForever,
		DiscardedJobRetentionPeriod: keepForever,

		ReindexerSchedule: river.NeverSchedule(), // only the owner of a table may reindex it
	}
}

// Close refuses new events and waits for running callbacks. If ctx ends first, it
// cancels them and gives them a moment to return and have their events put back.
func (q *Queue) Close(ctx context.Context) error {
	defer q.release()
	q.closeOnce.Do(func() {
		close(q.closing)
		go q.shutDown()
	})
	if q.awaitClosed(ctx) {
		return q.closeErr
	}
	q.cancelCallbacks()
	settling, cancel := context.WithTimeout(context.Background(), callback.Grace+recordTime)
	defer cancel()
	q.awaitClosed(settling)
	return fmt.Errorf("inbox: closed without waiting for callbacks; unfinished events will run again: %w", ctx.Err())
}

func (q *Queue) shutDown() {
	defer close(q.closed)
	var stopErr error
	if q.jobs != nil {
		stopErr = q.jobs.Stop(context.Background())
	}
	q.cancelCallbacks()
	<-q.writer.stopped
	if err := errors.Join(stopErr, q.db.Close()); err != nil {
		q.closeErr = fmt.Errorf("inbox: closing: %w", err)
	}
}

func (q *Queue) awaitClosed(ctx context.Context) bool {
	select {
	case <-q.closed:
	case <-ctx.Done():
	}
	select {
	case <-q.closed:
		return true
	default:
		return false
	}
}
