package inbox_test

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestCallbackGetsTheTypedEventWithItsExactBytes(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		got := make(chan *events.SignerSigned, 1)
		box := s.open(t, webhooks.Callbacks{SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			got <- e
			return nil
		}})
		// Each of these would be rewritten or refused if the body were stored as JSON.
		sent := append([]byte("{ \"z\":1.50, \"z\":\"\\u0000 \\ud800 \xff <&>\",\r\n"), body("e")[1:]...)

		accept(t, box, sent)

		e := receive(t, got)
		assert.Equal(t, sent, e.Raw)
		assert.Equal(t, signerEmail, e.Signer.Email)
	})
}

func TestIncompleteEventsAreRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, new(tally))

		require.ErrorContains(t, box.Dispatch(t.Context(), eventOf("e", nil)), "no Raw bytes")
		require.ErrorContains(t, box.Dispatch(t.Context(), eventOf("", body("e"))), "no EventID")
		require.ErrorContains(t, box.Dispatch(t.Context(), nil), "nil")
		assert.Zero(t, drain(t, box))
	})
}

func TestCopiesThatArriveTogetherRunOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs, ids := new(tally), numbered(5)
		box := s.open(t, runs)

		send(t, box, slices.Repeat(ids, 40)...)

		assert.Equal(t, inbox.Stats{Finished: 5}, drain(t, box))
		assert.Equal(t, onceEach(ids...), runs.counts())
	})
}

func TestRepeatIsDroppedWhateverBecameOfTheFirst(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		ids := []string{"finished", "failed", "discarded", "running", "waiting"}
		first := s.open(t, &tally{outcome: func(_ context.Context, id string, _ int) error {
			if id == "finished" {
				return nil
			}
			return errBroken
		}}, inbox.WithRetryDelays())
		send(t, first, ids[:3]...)
		drain(t, first)
		require.NoError(t, first.Discard(t.Context(), "discarded"))
		require.NoError(t, first.Close(t.Context()))

		gate := newGate()
		box := s.open(t, gate, inbox.WithWorkers(1))
		send(t, box, "running")
		receive(t, gate.entered)
		send(t, box, "waiting")

		send(t, box, ids...)

		gate.open()
		assert.Equal(t, inbox.Stats{Finished: 4, Failed: 1}, drain(t, box))
		assert.Equal(t, onceEach("running", "waiting"), gate.counts())
	})
}

func TestOddIDsAreStoredAndKeptApart(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		long := strings.Repeat("x", 100_000)
		ids := []string{"a", "A", "a ", "a\x00", "a\x00b", "\xff", "\xfe", "\ufffd", `"'; --`, long + "1", long + "2"}
		box := s.open(t, new(tally))
		var senders sync.WaitGroup
		for _, id := range slices.Repeat(ids, 2) {
			senders.Go(func() { assert.NoError(t, box.Dispatch(t.Context(), eventOf(id, []byte("not JSON")))) })
		}
		senders.Wait()

		require.Equal(t, inbox.Stats{Failed: len(ids)}, drain(t, box))
		for _, id := range ids {
			require.True(t, slices.ContainsFunc(failures(t, box), func(f inbox.Failure) bool { return f.EventID == id }), "%.20q", id)
			require.NoError(t, box.Discard(t.Context(), id))
		}
	})
}

func TestEventThatTheDatabaseRefusesFailsAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs, ids := new(tally), numbered(100)
		box := s.open(t, runs)
		s.refuseInserts(t, "length(NEW.args ->> 'body') > 5000")

		var senders sync.WaitGroup
		for _, id := range ids {
			senders.Go(func() { send(t, box, id) })
			senders.Go(func() {
				assert.ErrorContains(t, box.Dispatch(t.Context(), eventOf("big "+id, make([]byte, 5000))), "refused by the test")
			})
		}
		senders.Wait()

		drain(t, box)
		assert.Equal(t, onceEach(ids...), runs.counts())
	})
}

func TestAnswerIs5xxUntilTheDatabaseAcceptsWritesAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs := new(tally)
		box := s.open(t, runs)

		allow := s.refuseInserts(t, "true")
		assert.Equal(t, http.StatusInternalServerError, deliver(t, box, body("e")))
		allow()
		accept(t, box, body("e"))

		drain(t, box)
		assert.Equal(t, onceEach("e"), runs.counts())
	})
}

func TestCallerThatLeavesDuringTheCommitHarmsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		got := make(chan []byte, 3)
		box := s.open(t, callback(func(_ context.Context, e events.Event) error {
			got <- e.Metadata().Raw
			return nil
		}))
		unblock := s.blockWrites(t)

		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		reused := body("left")
		require.ErrorIs(t, box.Dispatch(ctx, eventOf("left", reused)), context.DeadlineExceeded, "nothing is on disk yet")
		copy(reused, bytes.Repeat([]byte("x"), len(reused)))
		unblock()
		send(t, box, "left", "stayed")

		assert.Equal(t, inbox.Stats{Finished: 2}, drain(t, box))
		assert.ElementsMatch(t, [][]byte{body("left"), body("stayed")}, [][]byte{receive(t, got), receive(t, got)})
	})
}

// Workers poll twice a second, so with no other prompt this would take over patience.
func TestWorkersStartWithoutWaitingForAPoll(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		gate := newGate()
		gate.open()
		box, ctx := s.open(t, gate), bounded(t)

		for _, id := range numbered(80) {
			require.NoError(t, box.Dispatch(ctx, event(id)))
			require.Equal(t, id, receive(t, gate.entered))
		}
	})
}

func TestReplicasThatStartTogetherRunEachEventOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs, ids := new(tally), numbered(150)
		replicas, errs := make([]*inbox.Inbox, 4), make([]error, 4)
		var wg sync.WaitGroup
		for i := range replicas {
			wg.Go(func() { replicas[i], errs[i] = s.tryOpen(t.Context(), runs) })
		}
		wg.Wait()
		for i, box := range replicas {
			require.NoError(t, errs[i])
			closeAtEnd(t, box)
		}

		for _, box := range replicas {
			wg.Go(func() { send(t, box, ids...) })
		}
		wg.Wait()

		assert.Equal(t, inbox.Stats{Finished: len(ids)}, drain(t, replicas[0]))
		assert.Equal(t, onceEach(ids...), runs.counts())
	})
}
