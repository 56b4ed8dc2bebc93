package events_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestAStatusOnlyMovesForwards(t *testing.T) {
	stages := map[events.EnvelopeStatus]int{"": 0, "VOIDED": 0, "DRAFT": 1, "SENT": 2, "IN_PROGRESS": 3, "COMPLETED": 4, "CANCELLED": 4, "EXPIRED": 4}
	for status, stage := range stages {
		assert.Equal(t, stage == 4, status.Final(), status)
		for other, otherStage := range stages {
			assert.Equal(t, stage > otherStage, status.After(other), "%q after %q", status, other)
		}
	}
}
