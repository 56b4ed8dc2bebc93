package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func Example() {
	main()
	// Output: the contract is COMPLETED
}

func TestAnyOrderEndsAtTheLastStatus(t *testing.T) {
	const id = "b2a7c9de-3f41-4d6a-8c15-6e0d9f2a4b73"
	event := func(eventType events.Type) events.Event {
		return bbsigntest.NewEvent(eventType, bbsigntest.WithSample(bbsigntest.Sample{ID: id}))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for last, want := range map[events.Type]events.EnvelopeStatus{
		events.TypeEnvelopeSent:      events.EnvelopeStatusSent,
		events.TypeSignerSigned:      events.EnvelopeStatusInProgress,
		events.TypeEnvelopeCompleted: events.EnvelopeStatusCompleted,
		events.TypeEnvelopeCancelled: events.EnvelopeStatusCancelled,
		events.TypeEnvelopeExpired:   events.EnvelopeStatusExpired,
	} {
		history := []events.Event{event(events.TypeEnvelopeSent), event(last), event(last)}
		if last != events.TypeEnvelopeSent {
			history = append(history, event(events.TypeSignerSigned))
		}
		for range 50 {
			contracts := &table{statuses: map[string]events.EnvelopeStatus{}}
			for _, i := range random.Perm(len(history)) {
				require.NoError(t, contracts.Dispatch(t.Context(), history[i]))
			}
			assert.Equal(t, want, contracts.status(id))
		}
	}
}
