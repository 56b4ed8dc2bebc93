package queue

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	maxBatchEvents = 256
	maxBatchBytes  = 4 << 20
	// commitTimeout turns a database that hangs into an answer, before bb-sign stops waiting.
	commitTimeout = 15 * time.Second
)

// Add returns nil once the event, or an earlier one with its id and tenant, is on disk.
func (q *Queue) Add(ctx context.Context, event events.Event) (err error) {
	if event == nil {
		return errors.New("it is nil")
	}
	meta, tenant := event.Metadata(), webhooks.Tenant(ctx)
	switch {
	case len(meta.Raw) == 0:
		return errors.New("it has no Raw bytes: make events with events.Parse")
	case meta.EventID == "":
		return errors.New("it has no EventID")
	}
	record := store.Record{
		ID: []byte(meta.EventID), Type: []byte(meta.Type), Tenant: []byte(tenant),
		Envelope: store.EnvelopeKey(store.EnvelopeID(meta.Raw)), Body: meta.Raw,
	}
	end := q.telemetry.startStoring(ctx, &record)
	defer func() { end(err) }()
	args, err := json.Marshal(record)
	if err != nil {
		return err
	}
	job := store.Job{Queue: store.QueueOf(tenant), Args: string(args), Key: record.Key(), MaxAttempts: q.maxRuns}
	return q.writer.write(ctx, strconv.Quote(tenant)+meta.EventID, job)
}

func (q *Queue) insert(ctx context.Context, jobs []store.Job) error {
	if err := q.db.Insert(ctx, jobs); err != nil {
		return err
	}
	for _, job := range jobs {
		q.Wake(job.Queue)
	}
	return nil
}

// A writer commits one batch at a time, made of whatever arrived during the last.
// Under load many events share one flush to disk, and a lone one waits for nothing.
type writer struct {
	insert   func(context.Context, []store.Job) error
	requests chan request // unbuffered, so that a request which was sent is always answered
	closing  <-chan struct{}
	stopped  chan struct{}
}

type request struct {
	id     string // of the event, with its tenant
	job    store.Job
	result chan<- error // buffered, since the caller may have left
}

// A batch has the requests for each event id.
type batch map[string][]request

func startWriter(closing <-chan struct{}, insert func(context.Context, []store.Job) error) *writer {
	w := &writer{insert: insert, requests: make(chan request), closing: closing, stopped: make(chan struct{})}
	go w.run()
	return w
}

func (w *writer) write(ctx context.Context, id string, job store.Job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	result := make(chan error, 1)
	select {
	case w.requests <- request{id, job, result}:
	case <-w.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) run() {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.requests:
			runtime.Gosched() // lets the senders that are ready to run join this batch
			// The context is not a caller's, since one that leaves must not fail the others.
			ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
			w.commit(ctx, w.gather(first))
			cancel()
		case <-w.closing:
			return
		}
	}
}

func (w *writer) gather(next request) batch {
	b, size := batch{}, 0
	for {
		b[next.id] = append(b[next.id], next)
		size += len(next.job.Args)
		if len(b) == maxBatchEvents || size >= maxBatchBytes {
			return b
		}
		select {
		case next = <-w.requests:
		default:
			return b
		}
	}
}

// commit answers every request. If the batch fails, each event is tried alone, so
// that none fails for another's fault.
func (w *writer) commit(ctx context.Context, b batch) {
	jobs := make([]store.Job, 0, len(b))
	for _, id := range slices.Sorted(maps.Keys(b)) { // one order everywhere, or replicas deadlock
		jobs = append(jobs, b[id][0].job)
	}
	err := w.insert(ctx, jobs)
	for id, copies := range b {
		if err != nil && len(b) > 1 {
			w.commit(ctx, batch{id: copies})
			continue
		}
		for _, r := range copies {
			r.result <- err
		}
	}
}
