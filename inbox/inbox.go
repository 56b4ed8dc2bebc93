package inbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

const drainInterval = 25 * time.Millisecond

func init() { queue.Defaults, queue.NewInbox, queue.NewAdmin = defaults, newInbox, newAdmin }

// An Inbox is a webhooks.Dispatcher that stores events and hands them to another
// dispatcher later. Get one from inboxsqlite.Open or inboxpg.Open. It is safe for
// concurrent use, and has every method of an [Admin].
type Inbox struct {
	operator
	queue  *queue.Queue
	gauges metric.Registration
}

func newInbox(ctx context.Context, db store.Database, cfg config) (queue.Public, error) {
	q, err := queue.Open(ctx, db, cfg)
	if err != nil {
		return nil, fmt.Errorf("inbox: opening %s: %w", db.Name(), err)
	}
	b := &Inbox{operator: operator{db: db, wake: q.Wake}, queue: q}
	if b.gauges, err = b.registerGauges(cfg); err != nil {
		return nil, errors.Join(fmt.Errorf("inbox: registering metrics: %w", err), q.Close(ctx))
	}
	return b, nil
}

// Dispatch stores the event's exact bytes with the tenant of ctx, and returns nil only
// once they are on disk. A repeat of an id that is stored for that tenant is dropped,
// with a nil result. An event with no id or no Raw bytes is refused.
//
// After an error the event may have been stored all the same; sending it again is safe.
func (b *Inbox) Dispatch(ctx context.Context, e events.Event) error {
	return b.use("storing the event", func() error { return b.queue.Add(ctx, e) })
}

// Close refuses new events, lets running callbacks finish, and releases the database.
// Events that are still waiting stay stored for the next Open or another replica; to
// run them first, call [Inbox.Drain]. Close can be called more than once.
//
// If ctx ends first, Close cancels the callbacks' contexts, takes up to two more
// seconds to put their events back, and returns an error that wraps ctx's.
func (b *Inbox) Close(ctx context.Context) error {
	var err error
	if !b.closed.Swap(true) {
		err = b.gauges.Unregister()
	}
	return errors.Join(err, b.queue.Close(ctx))
}

// Drain returns once every stored event has finished or failed, or when ctx ends. It
// is meant for tests. It waits for retries too, so shorten them with [WithRetryDelays].
func (b *Inbox) Drain(ctx context.Context) error {
	return b.use("draining", func() error {
		for {
			d, err := b.depths(ctx, Waiting, Retrying, Running)
			if err != nil || d[Waiting].events+d[Retrying].events+d[Running].events == 0 {
				return err
			}
			select {
			case <-time.After(drainInterval):
			case <-ctx.Done():
				return ctx.Err()
			}
			if b.closed.Load() {
				return ErrClosed
			}
		}
	})
}
