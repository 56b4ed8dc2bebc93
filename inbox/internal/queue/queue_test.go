package queue

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Package inbox tests the queue through its public API. These would take it hours.

func TestRiverNeverReindexes(t *testing.T) {
	config := riverConfig(Config{Logger: slog.Default()}, new(worker))
	assert.Greater(t, config.ReindexerSchedule.Next(time.Now()).Year(), 9999)
}

func TestRunIsNotTakenBackWhileAMemberOfAllHasTimeLeft(t *testing.T) {
	all := webhooks.All(webhooks.Callbacks{}, webhooks.Callbacks{}, webhooks.Callbacks{})
	config := riverConfig(Config{Logger: slog.Default(), Dispatcher: all, Timeout: time.Hour}, new(worker))
	assert.InDelta(t, 181, config.RescueStuckJobsAfter.Minutes(), 1)
}
