package webhooks

import (
	"context"
	"fmt"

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

// Callbacks is a [Dispatcher] with one function for each event type. A nil field
// acknowledges its type. An error makes bb-sign send the event again.
type Callbacks struct {
	EnvelopeSent      func(context.Context, *events.EnvelopeSent) error
	EnvelopeCompleted func(context.Context, *events.EnvelopeCompleted) error
	EnvelopeCancelled func(context.Context, *events.EnvelopeCancelled) error
	EnvelopeExpired   func(context.Context, *events.EnvelopeExpired) error
	EvidenceIssued    func(context.Context, *events.EvidenceIssued) error
	SignerViewed      func(context.Context, *events.SignerViewed) error
	SignerSigned      func(context.Context, *events.SignerSigned) error
	DocumentRestored  func(context.Context, *events.DocumentRestored) error
	// Unknown gets types that this version does not know, test events and probes.
	Unknown func(context.Context, *events.Unknown) error
}

// Dispatch runs the callback for e's type. A malformed event is an error if its
// type has a callback.
func (c Callbacks) Dispatch(ctx context.Context, e events.Event) error {
	switch e := e.(type) {
	case *events.EnvelopeSent:
		return call(ctx, c.EnvelopeSent, e)
	case *events.EnvelopeCompleted:
		return call(ctx, c.EnvelopeCompleted, e)
	case *events.EnvelopeCancelled:
		return call(ctx, c.EnvelopeCancelled, e)
	case *events.EnvelopeExpired:
		return call(ctx, c.EnvelopeExpired, e)
	case *events.EvidenceIssued:
		return call(ctx, c.EvidenceIssued, e)
	case *events.SignerViewed:
		return call(ctx, c.SignerViewed, e)
	case *events.SignerSigned:
		return call(ctx, c.SignerSigned, e)
	case *events.DocumentRestored:
		return call(ctx, c.DocumentRestored, e)
	case *events.Unknown:
		return call(ctx, c.Unknown, e)
	case *events.Malformed:
		if c.wants(e.Type) {
			return e
		}
		return nil
	}
	return fmt.Errorf("webhooks: %T is not an event of package events", e)
}

func call[E events.Event](ctx context.Context, f func(context.Context, E) error, e E) error {
	if f == nil {
		return nil
	}
	return f(ctx, e)
}

func (c Callbacks) wants(t events.Type) bool {
	return map[events.Type]bool{
		events.TypeEnvelopeSent:           c.EnvelopeSent != nil,
		events.TypeEnvelopeCompleted:      c.EnvelopeCompleted != nil,
		events.TypeEnvelopeCancelled:      c.EnvelopeCancelled != nil,
		events.TypeEnvelopeExpired:        c.EnvelopeExpired != nil,
		events.TypeEnvelopeEvidenceIssued: c.EvidenceIssued != nil,
		events.TypeSignerViewed:           c.SignerViewed != nil,
		events.TypeSignerSigned:           c.SignerSigned != nil,
		events.TypeDocumentRestored:       c.DocumentRestored != nil,
	}[t]
}

// All returns a [Dispatcher] that runs each of ds in order, whatever the others
// return and even if one panics, and joins their errors. If any fails, all of them
// see the event again. Given to a [Handler] or an inbox, each gets the whole timeout.
func All(ds ...Dispatcher) Dispatcher {
	all := make(callback.All, len(ds))
	for i, d := range ds {
		all[i] = d
	}
	return all
}
