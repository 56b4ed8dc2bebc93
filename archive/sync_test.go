package archive_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestSyncStoresWhatIsLackingAndThenOnlyLists(t *testing.T) {
	w := newWorld(t)
	lost, damaged := w.complete("a.pdf"), w.complete("a.pdf", "b.pdf")
	require.NoError(t, w.Client().CancelEnvelope(t.Context(), w.send()))
	w.send()

	var progress [][2]int
	report := w.sync(archive.WithProgress(func(done, total int) { progress = append(progress, [2]int{done, total}) }))
	assert.Equal(t, archive.Report{Envelopes: 4, Open: 1, Missed: 3, Files: 7, Unconfirmed: 3, First: true}, report)
	assert.Equal(t, [][2]int{{0, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 4}}, progress)
	whole := w.contents()

	w.ResetCalls()
	assert.Zero(t, w.sync().Files)
	assert.Equal(t, map[string]int{"token": 1, "listEnvelopes": 1}, w.Calls())

	require.NoError(t, os.RemoveAll(filepath.Join(w.dir, lost)))
	require.NoError(t, os.Remove(filepath.Join(w.dir, damaged, "b.pdf")))
	assert.Equal(t, 4, w.sync().Files)
	assert.Equal(t, whole, w.contents())
}

func TestSyncAsksByIDForWhatLeftTheList(t *testing.T) {
	w := newWorld(t)
	fromList := w.send()
	w.sync()
	fromEvent, tracked, unheardOf := w.send(), w.send(), w.send()
	require.NoError(t, w.archive().Dispatch(t.Context(), w.event(fromEvent, events.TypeEnvelopeSent)))
	require.NoError(t, w.archive().Track(t.Context(), tracked))

	w.Advance(40 * day)
	for _, id := range []string{fromList, fromEvent, tracked, unheardOf} {
		require.NoError(t, w.SignAll(id))
	}
	w.Advance(2 * day)
	assert.Equal(t, archive.Report{Envelopes: 3, Missed: 3, Files: 9, Unconfirmed: 3}, w.sync())
	assert.Equal(t, archive.Report{Rehashed: 3}, w.sync())
}

func TestOnClosedFiresOnceForEveryClosedEnvelope(t *testing.T) {
	w := newWorld(t)
	byEvent, preparing, cancelled := w.complete(), w.send(), w.send()
	expired, err := w.Seed(bbsigntest.Sample{ExpiresAt: w.Now().Add(time.Hour)})
	require.NoError(t, err)
	require.NoError(t, w.DelaySignedCopies(preparing, 1000*day))
	require.NoError(t, w.SignAll(preparing))
	require.NoError(t, w.Client().CancelEnvelope(t.Context(), cancelled))
	w.send()

	var app ledger
	for range 2 {
		require.NoError(t, w.archive(app.option()).Dispatch(t.Context(), w.completion(byEvent)))
	}
	// A run with no callback, as the command makes, must not use up the application's turn.
	w.Advance(day)
	w.sync()
	w.Advance(40 * day)
	w.sync(app.option())
	w.sync(app.option())
	assert.Equal(t, map[string][]events.EnvelopeStatus{
		byEvent: {"COMPLETED"}, preparing: {"COMPLETED"}, cancelled: {"CANCELLED"}, expired: {"EXPIRED"},
	}, app.statuses)
}

func TestOnClosedIsRepeatedUntilItSucceeds(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	calls := 0
	flaky := archive.WithOnClosed(func(ctx context.Context, _ *client.Envelope) error {
		_, bounded := ctx.Deadline()
		assert.True(t, bounded, "a stuck callback must not stop Run for good")
		switch calls++; calls {
		case 1:
			return errors.Join(errors.New("no such row"), client.ErrNotFound)
		case 2:
			panic("bug")
		}
		return nil
	})
	require.ErrorContains(t, w.archive(flaky).Dispatch(t.Context(), w.completion(id)), "no such row")
	assert.True(t, w.manifest(id).Complete())
	require.ErrorContains(t, w.sync(flaky).Err(), "callback-failed: callback panicked: bug")
	require.NoError(t, w.sync(flaky).Err())
	w.sync(flaky)
	assert.Equal(t, 3, calls)
}

func TestOnClosedFiresWhenTheStoreIsBroken(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.WriteFile(w.dir, nil, 0o600))
	id := w.complete()
	var app ledger
	require.Error(t, w.archive(app.option()).Dispatch(t.Context(), w.completion(id)))
	assert.Contains(t, app.statuses, id)
}

func TestOneBadEnvelopeDoesNotStopTheRest(t *testing.T) {
	w := newWorld(t)
	for range 5 {
		w.complete()
	}
	w.FailNext("listEnvelopeDocuments", client.Error{StatusCode: http.StatusInternalServerError})
	report := w.sync()
	assert.Equal(t, 14, report.Files)
	require.Len(t, report.Problems, 1)
	require.ErrorContains(t, report.Err(), report.Problems[0].EnvelopeID+": failed: client: ListEnvelopeDocuments")
	assert.Equal(t, archive.Report{Envelopes: 5, Rehashed: 4, Files: 1, Unconfirmed: 1}, w.sync())
}

func TestSyncDoesWhatItCanWithoutTheList(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.archive().Track(t.Context(), w.complete()))
	w.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusBadGateway})
	report, err := w.archive().Sync(t.Context())
	require.ErrorContains(t, err, "ListEnvelopes")
	assert.Equal(t, 3, report.Files)
}

func TestAnInterruptedSyncGoesOnNextTime(t *testing.T) {
	w := newWorld(t)
	for range 10 {
		w.complete()
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first, err := w.archive(archive.WithConcurrency(1), archive.WithProgress(func(done, _ int) {
		if done == 4 {
			interrupt()
		}
	})).Sync(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, archive.Report{Envelopes: 4, Missed: 4, Files: 12, Unconfirmed: 4, First: true}, first)
	assert.Equal(t, archive.Report{Envelopes: 10, Missed: 6, Rehashed: 4, Files: 18, Unconfirmed: 6, First: true}, w.sync())
}

func TestMissedCountsEachEnvelopeThatClosedWithNoEvent(t *testing.T) {
	w := newWorld(t)
	assert.True(t, w.sync().First)
	heard, heardCancelled, cancelled, pending := w.complete(), w.send(), w.send(), w.send()
	w.complete()
	require.NoError(t, w.DelayCertificate(pending, time.Hour))
	require.NoError(t, w.SignAll(pending))
	require.NoError(t, w.Client().CancelEnvelope(t.Context(), heardCancelled))
	require.NoError(t, w.Client().CancelEnvelope(t.Context(), cancelled))
	for _, e := range []events.Event{w.completion(heard), w.event(heardCancelled, events.TypeEnvelopeCancelled)} {
		w.FailNext("getEnvelope", client.Error{StatusCode: http.StatusBadGateway})
		require.Error(t, w.archive().Dispatch(t.Context(), e), "an event that failed has still come")
	}
	report := w.sync()
	assert.False(t, report.First, "though the archive was empty")
	assert.Equal(t, 2, report.Missed, "the event of an envelope whose certificate is pending is not due yet")
	assert.Zero(t, w.sync().Missed)
}

func TestOnChangeKeepsOpenEnvelopesUpToDate(t *testing.T) {
	w := newWorld(t)
	var seen []string
	var failure error
	follow := archive.WithOnChange(func(_ context.Context, e *client.Envelope) error {
		seen = append(seen, fmt.Sprint(e.Status, " ", e.Signers[0].Status))
		return failure
	})
	id := w.send()
	w.sync(follow)
	w.sync(follow)
	assert.Equal(t, []string{"SENT NOTIFIED"}, seen)

	require.NoError(t, w.View(id, "ana@example.com"))
	for _, eventType := range []events.Type{events.TypeSignerViewed, events.TypeEnvelopeSent} {
		require.NoError(t, w.archive(follow).Dispatch(t.Context(), w.event(id, eventType)))
	}
	w.sync(follow)
	assert.Equal(t, []string{"SENT VIEWED"}, seen[1:], "a late event brings no stale state, and Sync no repeat")

	require.NoError(t, w.Sign(id, "ana@example.com"))
	failure = errors.New("the database is down")
	require.ErrorIs(t, w.sync(follow).Err(), failure)
	failure = nil
	require.NoError(t, w.sync(follow).Err())
	assert.Equal(t, []string{"IN_PROGRESS SIGNED", "IN_PROGRESS SIGNED"}, seen[2:])

	require.NoError(t, w.SignAll(id))
	require.NoError(t, w.archive(follow).Dispatch(t.Context(), w.event(id, events.TypeSignerSigned)))
	assert.Empty(t, w.contents(), "the files wait for the event that has their hashes")
	w.sync(follow)
	w.sync(follow)
	assert.Len(t, seen, 4)
	left, err := os.ReadDir(filepath.Join(w.dir, ".state", "reported"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestOnChangeEndsWithTheLatestStateWhenReplicasCross(t *testing.T) {
	w := newWorld(t)
	id := w.send()
	var app ledger
	overtake := sync.OnceFunc(func() {
		require.NoError(t, w.Sign(id, "ana@example.com"))
		w.sync(archive.WithOnChange(app.record))
	})
	w.sync(archive.WithOnChange(func(ctx context.Context, e *client.Envelope) error {
		overtake()
		return app.record(ctx, e)
	}))
	assert.Equal(t, []events.EnvelopeStatus{"IN_PROGRESS", "SENT", "IN_PROGRESS"}, app.statuses[id])
}
