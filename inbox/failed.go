package inbox

import (
	"context"
	"iter"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
)

// ErrNotFailed is returned by [Inbox.Retry] and [Inbox.Discard] when the id is unknown
// or its event is waiting, running or finished. Test for it with errors.Is.
var ErrNotFailed = queue.ErrNotFailed

// A Failure is an event that the inbox has stopped trying: its retries ran out, or
// this version cannot parse it. It is kept until it is retried or discarded.
type Failure struct {
	// EventID is what [Inbox.Retry] and [Inbox.Discard] take.
	EventID string
	Type    events.Type
	// Raw is the exact bytes that were signed. They hold personal data.
	Raw        []byte
	ReceivedAt time.Time
	FailedAt   time.Time
	// Attempts is how many times a worker took the event.
	Attempts int
	// LastError is the start of the last error's text, with the stack of a panic.
	LastError string
}

// Failed yields the events that had failed when the loop began, in the order they
// arrived, and stops after an error. The loop's body may call Retry and Discard.
func (b *Inbox) Failed(ctx context.Context) iter.Seq2[Failure, error] {
	return func(yield func(Failure, error) bool) {
		for failure, err := range b.queue().Failed(ctx) {
			if !yield(Failure(failure), err) {
				return
			}
		}
	}
}

// Retry has a failed event run again, and returns without waiting for that. An event
// that had no retries left gets one run, and is listed again if that fails.
func (b *Inbox) Retry(ctx context.Context, eventID string) error {
	return b.queue().Retry(ctx, eventID)
}

// Discard erases a failed event for good. Only a hash of its id stays, until seven
// days after it failed, so that a repeat of it is still dropped.
func (b *Inbox) Discard(ctx context.Context, eventID string) error {
	return b.queue().Discard(ctx, eventID)
}
