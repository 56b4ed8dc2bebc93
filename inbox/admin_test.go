package inbox_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestOperatorSeesABrokenCallbackAndHurriesItsRetry(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		var mended atomic.Bool
		box := s.open(t, &tally{outcome: func(context.Context, string, int) error {
			if mended.Load() {
				return nil
			}
			return errBroken
		}}, inbox.WithRetryDelays(time.Hour))
		require.NoError(t, box.Dispatch(as(t, "north"), event("e")))
		admin := s.openAdmin(t)

		awaitStats(t, admin, inbox.Stats{Waiting: 1, Retrying: 1})
		got := list(t, admin, inbox.Filter{State: inbox.Retrying})[0]
		assert.WithinDuration(t, time.Now(), got.ReceivedAt, patience)
		assert.WithinDuration(t, time.Now().Add(63*time.Minute), got.NextRun, 4*time.Minute)
		assert.Equal(t, inbox.Entry{
			EventID: "e", Tenant: "north", Type: events.TypeSignerSigned, EnvelopeID: envelopeID, State: inbox.Retrying,
			Attempts: 1, LastError: "the ledger is down", ReceivedAt: got.ReceivedAt, NextRun: got.NextRun, Raw: body("e"),
		}, got)
		require.ErrorIs(t, admin.Discard(t.Context(), "e"), inbox.ErrNotFailed)

		mended.Store(true)
		require.NoError(t, admin.Retry(t.Context(), "e"))

		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
		got = list(t, admin, inbox.Filter{})[0]
		assert.Zero(t, got.NextRun)
		assert.WithinRange(t, got.EndedAt, got.ReceivedAt, time.Now().Add(time.Second))
	})
}

func TestReplayRunsAFinishedEventWithAllItsRetries(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs := &tally{outcome: func(_ context.Context, _ string, run int) error {
			if run%2 == 1 {
				return errBroken
			}
			return nil
		}}
		box := s.open(t, runs, inbox.WithRetryDelays(0))
		send(t, box, "e")
		drain(t, box)

		require.NoError(t, s.openAdmin(t).Replay(t.Context(), "e"))

		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
		assert.Equal(t, map[string]int{"e": 4}, runs.counts())
	})
}

func TestListFilters(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		const other = "11111111-2222-4333-8444-555555555555"
		gate := newGate()
		box := s.open(t, &tally{outcome: func(ctx context.Context, id string, run int) error {
			switch id {
			case "retrying":
				return errBroken
			case "running", "waiting":
				return gate.outcome(ctx, id, run)
			}
			return nil
		}}, inbox.WithRetryDelays(time.Hour), inbox.WithWorkers(1))
		defer gate.open()
		accept(t, box, []byte(`{"id":"probe","type":"test"}`))
		accept(t, box, malformed("failed"))
		accept(t, box, malformed("discarded"))
		require.NoError(t, box.Dispatch(as(t, "north"), eventOf("finished", bytes.Replace(body("finished"), []byte(envelopeID), []byte(other), 1))))
		drain(t, box)
		require.NoError(t, box.Discard(t.Context(), "discarded"))
		send(t, box, "retrying")
		send(t, box, "running")
		receive(t, gate.entered)
		send(t, box, "waiting")
		awaitStats(t, box, inbox.Stats{Waiting: 2, Retrying: 1, Running: 1, Failed: 1, Finished: 3})
		s.exec(t, "UPDATE river_job SET created_at = "+s.ago("2 days")+" WHERE args ->> 'id' = '"+encode("failed")+"'")
		failedAt := list(t, box, inbox.Filter{EventID: "failed"})[0].ReceivedAt

		for f, want := range map[inbox.Filter]string{
			{}:                                        "probe failed finished retrying running waiting",
			{State: inbox.Waiting}:                    "waiting",
			{State: inbox.Retrying}:                   "retrying",
			{State: inbox.Running}:                    "running",
			{State: inbox.Failed}:                     "failed",
			{State: inbox.Finished}:                   "probe finished",
			{Tenant: "north"}:                         "finished",
			{Tenant: "' OR true --"}:                  "",
			{Type: "test"}:                            "probe",
			{EventID: "running"}:                      "running",
			{EnvelopeID: other}:                       "finished",
			{EnvelopeID: strings.ToUpper(envelopeID)}: "failed retrying running waiting",
			{EnvelopeID: envelopeID, State: inbox.Running}:                        "running",
			{EnvelopeID: envelopeID, Tenant: "north"}:                             "",
			{From: failedAt, To: failedAt}:                                        "failed",
			{To: failedAt.Add(-time.Millisecond)}:                                 "",
			{From: failedAt.Add(time.Millisecond), Type: events.TypeSignerSigned}: "finished retrying running waiting",
		} {
			assert.Equal(t, want, strings.Join(listIDs(t, box, f), " "), "%+v", f)
		}
		var errs []error
		for _, err := range box.List(t.Context(), inbox.Filter{State: "done"}) {
			errs = append(errs, err)
		}
		require.Len(t, errs, 1)
		assert.ErrorContains(t, errs[0], `"done" is not a state`)
	})
}

func TestListByEnvelopePagesOverEventsOfBothReleases(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, webhooks.Callbacks{})
		send(t, box, numbered(330)...)
		s.exec(t, "UPDATE river_job SET args = "+s.pick("jsonb_remove(args, '$.envelope')", "args - 'envelope'")+" WHERE id % 3 = 0")

		all := listIDs(t, box, inbox.Filter{})

		assert.ElementsMatch(t, numbered(330), all)
		assert.Equal(t, all, listIDs(t, box, inbox.Filter{EnvelopeID: envelopeID}))
	})
}

func TestListEndsThoughEventsKeepArriving(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, webhooks.Callbacks{})
		send(t, box, numbered(100)...) // a page

		listed := 0
		for _, err := range box.List(bounded(t), inbox.Filter{}) {
			require.NoError(t, err)
			listed++
			send(t, box, fmt.Sprint("later", listed))
		}

		assert.Equal(t, 100, listed)
	})
}

func TestAdminRunsNothingMigratesNothingAndOwnsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		installRiver(t, s, firstRiverSchema)
		s.exec(t, "CREATE TABLE bbsign_inbox (unused integer)")
		s.exec(t, "INSERT INTO river_job (kind, queue, max_attempts, state, finalized_at, args) "+
			"VALUES ('bbsign_event', 'bbsign', 47, 'cancelled', "+s.ago("1 hour")+", "+argsOf(s, "e")+")")
		objects := s.pick("SELECT count(*) FROM sqlite_schema", "SELECT count(*) FROM pg_class WHERE relnamespace = '"+s.Schema+"'::regnamespace")
		before := s.count(t, objects)

		admin := s.openAdmin(t)
		assert.Equal(t, []string{"e"}, listIDs(t, admin, inbox.Filter{EnvelopeID: envelopeID, State: inbox.Failed}))
		require.NoError(t, admin.Retry(t.Context(), "e"))

		awaitStats(t, admin, inbox.Stats{Waiting: 1})
		assert.Equal(t, before, s.count(t, objects))
		require.NoError(t, admin.Close(t.Context()))
		require.ErrorIs(t, admin.Retry(t.Context(), "e"), inbox.ErrClosed)
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, s.open(t, new(tally))))
	})
}

func TestOpenAdminNeedsAnInbox(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		admin, err := s.tryOpenAdmin(t)
		assert.Nil(t, admin)
		if s.onPostgres() {
			require.ErrorContains(t, err, s.Schema+": there is no inbox in it")
		} else {
			require.ErrorIs(t, err, os.ErrNotExist)
			assert.NoFileExists(t, s.Path)
		}

		installRiver(t, s, 0)
		_, err = s.tryOpenAdmin(t)
		assert.ErrorContains(t, err, "not an inbox's")
	})
}
