package main

import (
	"context"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A table stands for the application's database.
//
// Events come repeated and in any order, and each shows the envelope as it was at some
// moment. But a status only moves forwards, so keeping the furthest one is right. In SQL,
// read the row FOR UPDATE in the transaction that writes it, and insert one if there is none:
// an event can arrive before the application has stored the id.
//
// To learn what changed during an outage, see archive.WithOnChange and archive.WithOnClosed.
type table struct {
	mu       sync.Mutex
	statuses map[string]events.EnvelopeStatus
}

// Dispatch makes the table a webhooks.Dispatcher.
func (t *table) Dispatch(_ context.Context, e events.Event) error {
	if malformed, ok := e.(*events.Malformed); ok {
		return malformed // so that bb-sign sends it again
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if envelope, ok := events.EnvelopeOf(e); ok && envelope.Status.After(t.statuses[envelope.ID]) {
		t.statuses[envelope.ID] = envelope.Status
	}
	return nil
}

func (t *table) status(envelopeID string) events.EnvelopeStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.statuses[envelopeID]
}
