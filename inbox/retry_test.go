package inbox_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
)

var errBroken = errors.New("the ledger is down")

func alwaysFail(context.Context, string, int) error { return errBroken }

func TestDefaultRetriesBackOffForThreeDays(t *testing.T) {
	delays := inbox.DefaultRetryDelays()
	var total time.Duration
	for _, d := range delays {
		total += d
	}
	assert.GreaterOrEqual(t, total, 72*time.Hour)
	assert.True(t, slices.IsSorted(delays))
}

func TestFailedAndPanickingCallbackIsRetriedAfterEachDelay(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		starts := make(chan time.Time, 3)
		box := s.open(t, &tally{outcome: func(_ context.Context, _ string, run int) error {
			starts <- time.Now()
			switch run {
			case 1:
				return errBroken
			case 2:
				panic("boom")
			}
			return nil
		}}, inbox.WithRetryDelays(0, 1200*time.Millisecond))

		send(t, box, "e")

		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
		_, second, third := receive(t, starts), receive(t, starts), receive(t, starts)
		assert.Greater(t, third.Sub(second), 1199*time.Millisecond)
	})
}

func TestEventThatWaitsForARetryHoldsUpNoOther(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, &tally{outcome: func(_ context.Context, id string, _ int) error {
			if id == "bad" {
				return errBroken
			}
			return nil
		}}, inbox.WithWorkers(1), inbox.WithRetryDelays(time.Hour))

		send(t, box, "bad")
		send(t, box, numbered(10)...)

		awaitStats(t, box, inbox.Stats{Waiting: 1, Retrying: 1, Finished: 10})
		s.exec(t, "UPDATE river_job SET created_at = "+s.ago("90 minutes")+" WHERE id = 1")
		stats, err := box.Stats(t.Context())
		require.NoError(t, err)
		assert.InDelta(t, 90, stats.OldestWaiting.Minutes(), 1)
		assert.InDelta(t, 90, stats.OldestRetrying.Minutes(), 1)

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		assert.ErrorIs(t, box.Drain(ctx), context.DeadlineExceeded)
	})
}

func TestEveryWayToFailIsRecorded(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		ways := map[string]struct {
			fail func(context.Context) error
			want string
		}{
			"odd error":     {func(context.Context) error { return errors.New("a\x00b\xffc\u2028ñ") }, "^a\ufffdb\ufffdc\ufffdñ$"},
			"odd panic":     {func(context.Context) error { panic("a\x00b\xff") }, "(?s)panicked: a\ufffdb\ufffd\n.*retry_test.go"},
			"long error":    {func(context.Context) error { return errors.New(strings.Repeat("€", 1<<20)) }, "^€+\ufffd+$"},
			"nil pointer":   {func(context.Context) error { return (*fs.PathError)(nil) }, "nil pointer"},
			"nil in a join": {func(context.Context) error { return errors.Join((*fs.PathError)(nil)) }, "nil pointer"},
			"wrapped nil":   {func(context.Context) error { return fmt.Errorf("saving: %w", (*fs.PathError)(nil)) }, "nil pointer"},
			"River's own":   {func(context.Context) error { return fmt.Errorf("mine: %w", river.JobSnooze(time.Hour)) }, "^mine: "},
			"own cancel":    {func(context.Context) error { return context.Canceled }, "^context canceled$"},
			"timeout":       {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, "^context deadline exceeded$"},
			"never return":  {func(context.Context) error { <-t.Context().Done(); return nil }, "did not return"},
			"Goexit":        {func(context.Context) error { runtime.Goexit(); return nil }, "ended its goroutine"},
		}
		box := s.open(t, &tally{outcome: func(ctx context.Context, id string, _ int) error { return ways[id].fail(ctx) }},
			inbox.WithRetryDelays(), inbox.WithTimeout(100*time.Millisecond))
		for id := range ways {
			send(t, box, id)
		}

		require.Equal(t, inbox.Stats{Failed: len(ways)}, drain(t, box))
		for _, f := range failures(t, box) {
			assert.Regexp(t, ways[f.EventID].want, f.LastError, f.EventID)
			assert.Less(t, len(f.LastError), 9000, f.EventID)
		}
	})
}

func TestLogNamesTheEventButNotItsPayload(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		var log bytes.Buffer
		box := s.open(t, &tally{outcome: alwaysFail}, inbox.WithRetryDelays(0),
			inbox.WithLogger(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))))

		send(t, box, "e")
		accept(t, box, malformed("unreadable"))
		drain(t, box)
		require.NoError(t, box.Close(t.Context()))

		assert.Regexp(t, `WARN .*tried again.* event_id=e type=signer.signed attempt=1 error="the ledger is down"`, log.String())
		assert.Regexp(t, `ERROR .*no retries left.* event_id=e type=signer.signed attempt=2`, log.String())
		assert.Regexp(t, `ERROR .*cannot be read.* event_id=unreadable`, log.String())
		assert.NotRegexp(t, `INFO|DEBUG|Rivas|example.com|eyJpZCI`, log.String()) // the last is a body in base64
	})
}

// orphan leaves an event as a process that died after some earlier crashes would.
func orphan(t *testing.T, s store, id string, crashes int) {
	gate := newGate()
	box := s.open(t, gate, inbox.WithRetryDelays(time.Hour))
	send(t, box, id)
	receive(t, gate.entered)
	gate.open()
	require.NoError(t, box.Close(t.Context()))
	s.exec(t, fmt.Sprintf("UPDATE river_job SET state = 'running', finalized_at = NULL, attempt = %d, attempted_at = %s",
		crashes+1, s.ago("304 seconds")))
}

func TestWorkOfADeadProcessRunsAgainAtOnceAndCostsNoRetry(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		orphan(t, s, "e", 0)

		runs := &tally{outcome: alwaysFail}
		box := s.open(t, runs, inbox.WithRetryDelays(time.Hour))

		require.Eventually(t, func() bool { return runs.counts()["e"] == 1 }, patience, 20*time.Millisecond)
		awaitStats(t, box, inbox.Stats{Waiting: 1, Retrying: 1})
		assert.Equal(t, errBroken.Error(), list(t, box, inbox.Filter{})[0].LastError)
	})
}

func TestEventThatKeepsKillingTheProcessIsKeptAsFailed(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		orphan(t, s, "e", 21)

		box := s.open(t, new(tally))

		require.Equal(t, inbox.Stats{Failed: 1}, drain(t, box))
		assert.Contains(t, failures(t, box)[0].LastError, "the process died")
		require.NoError(t, box.Retry(t.Context(), "e"))
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
	})
}
