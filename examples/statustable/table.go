package main

import (
	"context"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A table stands for the application's database.
//
// Events come repeated and in any order, and each shows the envelope as it was at some
// moment. But a status only moves forwards, so keeping the furthest one is right. In SQL:
//
//	INSERT INTO statuses (envelope_id, status, stage) VALUES ($1, $2, $3)
//	ON CONFLICT (envelope_id) DO UPDATE SET status = $2, stage = $3 WHERE statuses.stage < $3
//
// It inserts because an event can arrive before the application has stored the id. To
// learn of envelopes that closed during an outage, see archive.WithOnClosed.
type table struct {
	mu       sync.Mutex
	statuses map[string]events.EnvelopeStatus
}

// stages puts the statuses in order. One that bb-sign adds later is 0, and changes nothing.
var stages = map[events.EnvelopeStatus]int{
	events.EnvelopeStatusDraft:      1,
	events.EnvelopeStatusSent:       2,
	events.EnvelopeStatusInProgress: 3,
	events.EnvelopeStatusCompleted:  4,
	events.EnvelopeStatusCancelled:  4,
	events.EnvelopeStatusExpired:    4,
}

func (t *table) advance(e events.WebhookEventEnvelope) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if stages[t.statuses[e.ID]] < stages[e.Status] {
		t.statuses[e.ID] = e.Status
	}
	return nil
}

func (t *table) status(envelopeID string) events.EnvelopeStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.statuses[envelopeID]
}

func (t *table) callbacks() webhooks.Callbacks {
	return webhooks.Callbacks{
		EnvelopeSent:      func(_ context.Context, e *events.EnvelopeSent) error { return t.advance(e.Envelope) },
		SignerSigned:      func(_ context.Context, e *events.SignerSigned) error { return t.advance(e.Envelope) },
		EnvelopeCompleted: func(_ context.Context, e *events.EnvelopeCompleted) error { return t.advance(e.Envelope) },
		EnvelopeCancelled: func(_ context.Context, e *events.EnvelopeCancelled) error { return t.advance(e.Envelope) },
		EnvelopeExpired:   func(_ context.Context, e *events.EnvelopeExpired) error { return t.advance(e.Envelope) },
	}
}
