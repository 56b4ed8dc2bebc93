package webhooks

import (
	"context"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// A Dispatcher acts on verified events, several at a time. Returning nil tells
// bb-sign never to send the event again, so do that only once it is safe.
//
// A signed event that this version cannot read arrives as an [*events.Malformed].
// If you want its type, store its Raw bytes or return it as the error.
type Dispatcher interface {
	Dispatch(context.Context, events.Event) error
}

// DispatcherFunc makes a [Dispatcher] of a function.
type DispatcherFunc func(context.Context, events.Event) error

// Dispatch calls f.
func (f DispatcherFunc) Dispatch(ctx context.Context, e events.Event) error { return f(ctx, e) }

func call[E events.Event](ctx context.Context, f func(context.Context, E) error, e E) error {
	if f == nil {
		return nil
	}
	return f(ctx, e)
}

// All returns a [Dispatcher] that runs each of ds in order, whatever the others
// return and even if one panics, and joins their errors. If any fails, all of them
// see the event again. Given to a [Handler] or an inbox, each gets the whole timeout;
// called from another dispatcher, they share that one's.
func All(ds ...Dispatcher) Dispatcher {
	all := make(callback.All, len(ds))
	for i, d := range ds {
		all[i] = d
	}
	return all
}
