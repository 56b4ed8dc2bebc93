package inbox

import (
	"context"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
)

// ErrClosed is returned by the methods of an inbox on which Close was called.
var ErrClosed = queue.ErrClosed

// An Inbox is a webhooks.Dispatcher that stores events and hands them to another
// dispatcher later. Get one from inboxsqlite.Open or inboxpg.Open. It is safe for
// concurrent use.
type Inbox queue.Queue

func (b *Inbox) queue() *queue.Queue { return (*queue.Queue)(b) }

// Dispatch stores the event's exact bytes, and returns nil only once they are on
// disk. A repeat of a stored id is dropped, with a nil result. An event with no id or
// no Raw bytes is refused.
//
// After an error the event may have been stored all the same; sending it again is safe.
func (b *Inbox) Dispatch(ctx context.Context, e events.Event) error {
	return b.queue().Add(ctx, e)
}

// Close refuses new events, lets running callbacks finish, and releases the database.
// Events that are still waiting stay stored for the next Open or another replica; to
// run them first, call [Inbox.Drain]. Close can be called more than once.
//
// If ctx ends first, Close cancels the callbacks' contexts, takes up to two more
// seconds to put their events back, and returns an error that wraps ctx's.
func (b *Inbox) Close(ctx context.Context) error {
	return b.queue().Close(ctx)
}

// Drain returns once every stored event has finished or failed, or when ctx ends. It
// is meant for tests. It waits for retries too, so shorten them with [WithRetryDelays].
func (b *Inbox) Drain(ctx context.Context) error {
	return b.queue().Drain(ctx)
}

// Stats describes the stored events, those of all replicas together.
type Stats struct {
	// Waiting counts the events that wait for a worker or for their next retry.
	Waiting int
	// Running counts the events in a callback, and those of a dead process until
	// they are put back.
	Running int
	// Failed counts the events that [Inbox.Failed] lists. Alert when it is not zero.
	Failed int
	// Finished counts the handled and discarded events whose ids are still remembered.
	Finished int
	// OldestWaiting is how long ago the oldest waiting event arrived, or zero.
	OldestWaiting time.Duration
}

// Stats counts the stored events. It queries the database each time.
func (b *Inbox) Stats(ctx context.Context) (Stats, error) {
	stats, err := b.queue().Stats(ctx)
	return Stats(stats), err
}
