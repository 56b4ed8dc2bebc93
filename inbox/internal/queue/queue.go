// Package queue is the inbox itself, on River. Package inbox is its public face,
// and packages inboxsqlite and inboxpg each give it a [Database].
package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

const (
	// rememberFor is how long a finished event is kept, and so how long its id is refused.
	rememberFor = 7 * 24 * time.Hour
	keepForever = -1
	// pollInterval is how often workers look for retries and for other replicas' events.
	pollInterval = 500 * time.Millisecond
	// settleTime is what a callback whose context has ended needs to return or be
	// abandoned, and to have that recorded.
	settleTime = callback.Grace + time.Second
)

// ErrClosed is the result of any call after Close.
var ErrClosed = errors.New("inbox: closed")

// A Queue stores events and runs their callbacks.
type Queue struct {
	jobs   jobClient
	sql    riverdriver.Executor
	table  string // River's job table, with its schema
	writer *writer

	cancelCallbacks context.CancelFunc
	closeDatabase   func() error
	closeOnce       sync.Once
	closing         chan struct{}
	closed          chan struct{}
	closeErr        error // set before closed is
}

// jobClient is a [river.Client] on either database.
type jobClient interface {
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobGet(context.Context, int64) (*rivertype.JobRow, error)
	JobList(context.Context, *river.JobListParams) (*river.JobListResult, error)
	Start(context.Context) error
	Stop(context.Context) error
}

// Open migrates db and starts the workers. It owns db from then on, even if it fails.
func Open[Tx any](ctx context.Context, db Database[Tx], cfg Config) (*Queue, error) {
	if err := db.Exclusively(ctx, func() error { return migrate(ctx, db.Driver(), cfg) }); err != nil {
		return nil, errors.Join(fmt.Errorf("inbox: preparing the database: %w", err), db.Close())
	}
	jobs, err := river.NewClient(wakingDriver[Tx]{db.Driver()}, riverConfig(cfg))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("inbox: %w", err), db.Close())
	}
	q := &Queue{
		jobs:          jobs,
		sql:           db.Driver().GetExecutor(),
		table:         cfg.qualify(jobTable),
		closeDatabase: db.Close,
		closing:       make(chan struct{}),
		closed:        make(chan struct{}),
	}
	q.writer = startWriter(q.closing, func(ctx context.Context, batch []river.InsertManyParams) error {
		if _, err := jobs.InsertMany(ctx, batch); err != nil {
			return err
		}
		return db.InPlace()
	})
	if err := q.startWorkers(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("inbox: starting the workers: %w", err), q.Close(context.WithoutCancel(ctx)))
	}
	return q, nil
}

func riverConfig(cfg Config) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, newWorker(cfg))
	return &river.Config{
		ID:      rand.Text(), // River's own can be the same for replicas that start together
		Schema:  cfg.Schema,
		Logger:  cfg.riverLogger(),
		Workers: workers,
		Queues:  map[string]river.QueueConfig{queueName: {MaxWorkers: cfg.Workers}},
		Hooks:   []rivertype.Hook{river.HookInsertBeginFunc(setUniqueKey)},

		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: pollInterval,

		JobTimeout:           callback.Longest(cfg.Timeout, cfg.Dispatcher),
		RescueStuckJobsAfter: callback.Longest(cfg.Timeout, cfg.Dispatcher) + time.Second,
		MaxAttempts:          1 + len(cfg.RetryDelays) + crashAllowance,

		CompletedJobRetentionPeriod: rememberFor,
		CancelledJobRetentionPeriod: keepForever,
		DiscardedJobRetentionPeriod: keepForever,
	}
}

// startWorkers gives the workers a context of their own, which ctx can end only
// while they start.
func (q *Queue) startWorkers(ctx context.Context) error {
	workCtx, cancel := context.WithCancel(context.Background())
	q.cancelCallbacks = cancel
	detach := context.AfterFunc(ctx, cancel)
	err := q.jobs.Start(workCtx)
	if !detach() {
		return ctx.Err()
	}
	return err
}

// Close refuses new events and waits for running callbacks. If ctx ends first, it
// cancels them and waits up to settleTime for their events to be put back.
func (q *Queue) Close(ctx context.Context) error {
	q.closeOnce.Do(func() {
		close(q.closing)
		go q.shutDown()
	})
	if q.awaitClosed(ctx) {
		return q.closeErr
	}
	q.cancelCallbacks()
	settling, cancel := context.WithTimeout(context.Background(), settleTime)
	defer cancel()
	q.awaitClosed(settling)
	return fmt.Errorf("inbox: closed without waiting for callbacks; unfinished events will run again: %w", ctx.Err())
}

func (q *Queue) shutDown() {
	defer close(q.closed)
	stopErr := q.jobs.Stop(context.Background())
	q.cancelCallbacks()
	<-q.writer.stopped
	if err := errors.Join(stopErr, q.closeDatabase()); err != nil {
		q.closeErr = fmt.Errorf("inbox: closing: %w", err)
	}
}

func (q *Queue) awaitClosed(ctx context.Context) bool {
	select {
	case <-q.closed:
	case <-ctx.Done():
	}
	return isClosed(q.closed)
}

// use runs one operation of an open queue, and names it in its error.
func (q *Queue) use(doing string, operation func() error) error {
	if isClosed(q.closing) {
		return ErrClosed
	}
	switch err := operation(); {
	case err == nil:
		return nil
	case isClosed(q.closing):
		return ErrClosed
	default:
		return fmt.Errorf("inbox: %s: %w", doing, err)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
