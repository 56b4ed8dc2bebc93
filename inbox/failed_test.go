package inbox_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func malformed(id string) []byte {
	return bytes.Replace(body(id), []byte(`"signOrder":1`), []byte(`"signOrder":"first"`), 1)
}

func TestEventIsKeptWhenItsRetriesRunOutAndRetryRunsItOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, &tally{outcome: func(_ context.Context, _ string, run int) error {
			if run == 4 {
				return nil
			}
			return fmt.Errorf("run %d failed", run)
		}}, inbox.WithRetryDelays(0))

		send(t, box, "e")

		require.Equal(t, inbox.Stats{Failed: 1}, drain(t, box))
		got := failures(t, box)[0]
		assert.WithinRange(t, got.ReceivedAt, time.Now().Add(-patience), got.FailedAt)
		assert.WithinDuration(t, time.Now(), got.FailedAt, patience)
		assert.Equal(t, inbox.Failure{
			EventID: "e", Type: events.TypeSignerSigned, Raw: body("e"),
			ReceivedAt: got.ReceivedAt, FailedAt: got.FailedAt, Attempts: 2, LastError: "run 2 failed",
		}, got)

		require.NoError(t, box.Retry(t.Context(), "e"))
		require.Equal(t, inbox.Stats{Failed: 1}, drain(t, box))
		assert.Equal(t, "run 3 failed", failures(t, box)[0].LastError)

		require.NoError(t, box.Retry(t.Context(), "e"))
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
	})
}

func TestUnreadableEventIsKeptUntilItCanBeRead(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		old := s.open(t, webhooks.Callbacks{SignerSigned: func(context.Context, *events.SignerSigned) error { return nil }})
		accept(t, old, malformed("e"))

		require.Equal(t, inbox.Stats{Failed: 1}, drain(t, old))
		got := failures(t, old)[0]
		assert.Equal(t, malformed("e"), got.Raw)
		assert.Equal(t, 1, got.Attempts)
		assert.Equal(t, events.TypeSignerSigned, got.Type)
		assert.Contains(t, got.LastError, "data.signer.signOrder")
		require.NoError(t, old.Close(t.Context()))

		// Mending the bytes stands in for a release that can read them.
		s.exec(t, "UPDATE river_job SET args = "+argsOf(s, "e"))
		runs := new(tally)
		upgraded := s.open(t, runs)
		require.NoError(t, upgraded.Retry(t.Context(), "e"))
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, upgraded))
		assert.Equal(t, onceEach("e"), runs.counts())
	})
}

func TestMalformedEventIsFinishedIfTheDispatcherTakesIt(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		got := make(chan events.Event, 1)
		box := s.open(t, callback(func(_ context.Context, e events.Event) error {
			got <- e
			return nil
		}))

		accept(t, box, malformed("e"))

		e := receive(t, got)
		assert.IsType(t, new(events.Malformed), e)
		assert.Equal(t, malformed("e"), e.Metadata().Raw)
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
	})
}

func TestMalformedEventIsRetriedWhileTheArchiveBesideTheCallbacksFails(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		var tries atomic.Int32
		archive := callback(func(context.Context, events.Event) error {
			if tries.Add(1) == 1 {
				return errBroken
			}
			return nil
		})
		box := s.open(t, webhooks.All(archive, new(tally)), inbox.WithRetryDelays(0, 0, 0))

		accept(t, box, malformed("e"))

		assert.Equal(t, inbox.Stats{Failed: 1}, drain(t, box))
		assert.EqualValues(t, 2, tries.Load())
	})
}

// This reads the limit, since each run would wait for a poll.
func TestRetryLeavesAnUnreadableEventItsRetries(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, new(tally))
		accept(t, box, malformed("e"))
		drain(t, box)

		require.NoError(t, box.Retry(t.Context(), "e"))

		var runsLeft int
		require.NoError(t, s.connect(t).QueryRow("SELECT max_attempts - attempt FROM river_job").Scan(&runsLeft))
		assert.Greater(t, runsLeft, len(inbox.DefaultRetryDelays()))
	})
}

func TestRetryReplayAndDiscardLeaveOtherStatesAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		gate := newGate()
		box := s.open(t, gate, inbox.WithWorkers(1))
		accept(t, box, malformed("discarded"))
		drain(t, box)
		require.NoError(t, box.Discard(t.Context(), "discarded"))
		send(t, box, "running")
		receive(t, gate.entered)
		send(t, box, "waiting")
		awaitStats(t, box, inbox.Stats{Waiting: 1, Running: 1, Finished: 1})

		for _, id := range []string{"discarded", "running", "waiting", "unknown", ""} {
			require.ErrorIs(t, box.Retry(t.Context(), id), inbox.ErrNotFailed, id)
			require.ErrorIs(t, box.Discard(t.Context(), id), inbox.ErrNotFailed, id)
			require.ErrorIs(t, box.Replay(t.Context(), id), inbox.ErrNotFinished, id)
		}

		gate.open()
		assert.Equal(t, inbox.Stats{Finished: 3}, drain(t, box))
		assert.ErrorIs(t, box.Retry(t.Context(), "running"), inbox.ErrNotFailed, "it has finished")
	})
}

func TestFailedListsEveryEventOnceWhileTheLoopActsOnThem(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		ids := numbered(120) // more than a page
		box := s.open(t, &tally{outcome: alwaysFail}, inbox.WithRetryDelays())
		send(t, box, ids[0])
		send(t, box, ids[1:]...)
		drain(t, box)

		for first, err := range box.Failed(t.Context()) {
			require.NoError(t, err)
			assert.Equal(t, ids[0], first.EventID)
			break
		}
		var listed []string
		for f, err := range box.Failed(bounded(t)) {
			require.NoError(t, err)
			if listed = append(listed, f.EventID); len(listed)%2 == 0 {
				require.NoError(t, box.Discard(t.Context(), f.EventID))
			}
		}

		assert.ElementsMatch(t, ids, listed)
		assert.Equal(t, inbox.Stats{Failed: 60, Finished: 60}, drain(t, box))
	})
}

func TestFailedSkipsAnEventThatIsDiscardedAheadOfIt(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, &tally{outcome: alwaysFail}, inbox.WithRetryDelays())
		send(t, box, numbered(100)...) // a page
		send(t, box, "last")
		drain(t, box)

		var listed []string
		for f, err := range box.Failed(bounded(t)) {
			require.NoError(t, err)
			if listed = append(listed, f.EventID); len(listed) == 1 {
				require.NoError(t, box.Discard(t.Context(), "last"))
			}
		}

		assert.ElementsMatch(t, numbered(100), listed)
	})
}

func TestDiscardErasesThePayloadFromTheFile(t *testing.T) {
	t.Parallel()
	s := newFile(t)
	box := s.open(t, new(tally))
	for _, id := range []string{"retained!", "discarded"} { // nine bytes repeat in base64 too
		require.NoError(t, box.Dispatch(t.Context(), eventOf(id, bytes.Repeat([]byte(id), 3000))))
	}
	drain(t, box)

	require.NoError(t, box.Discard(t.Context(), "discarded"))
	require.NoError(t, box.Close(t.Context()))

	file, err := os.ReadFile(s.Path)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(file, []byte(encode("retained!"))))
	assert.False(t, bytes.Contains(file, []byte(encode("discarded"))))
}

func encode[T string | []byte](data T) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

func TestFinishedEventsGoAfterSevenDaysAndFailedOnesNever(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		first := s.open(t, new(tally))
		accept(t, first, body("recent"))
		accept(t, first, body("old"))
		accept(t, first, malformed("failed"))
		accept(t, first, malformed("crashed"))
		drain(t, first)
		require.NoError(t, first.Close(t.Context()))
		for id, age := range map[string]string{"recent": "167 hours", "old": "169 hours", "failed": "900 days", "crashed": "900 days"} {
			s.exec(t, "UPDATE river_job SET finalized_at = "+s.ago(age)+" WHERE args ->> 'id' = '"+encode(id)+"'")
		}
		s.exec(t, "UPDATE river_job SET state = 'discarded' WHERE args ->> 'id' = '"+encode("crashed")+"'")

		runs := new(tally)
		box := s.open(t, runs)

		awaitStats(t, box, inbox.Stats{Finished: 1, Failed: 2})
		send(t, box, "recent", "old", "failed", "crashed")
		drain(t, box)
		assert.Equal(t, onceEach("old"), runs.counts())
	})
}
