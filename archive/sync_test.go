package archive_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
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
	assert.Equal(t, archive.Report{Envelopes: 4, Open: 1, Files: 7, Unconfirmed: 3}, report)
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
	assert.Equal(t, archive.Report{Envelopes: 3, Files: 9, Unconfirmed: 3}, w.sync())
	assert.Equal(t, archive.Report{}, w.sync())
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
	require.ErrorContains(t, w.sync(flaky).Err(), "callback-failed: panic: bug")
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
	assert.Equal(t, 12, report.Files)
	require.Len(t, report.Problems, 1)
	require.ErrorContains(t, report.Err(), report.Problems[0].EnvelopeID+": failed: client: ListEnvelopeDocuments")
	assert.Equal(t, archive.Report{Envelopes: 5, Files: 3, Unconfirmed: 1}, w.sync())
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
	assert.Equal(t, archive.Report{Envelopes: 4, Files: 12, Unconfirmed: 4}, first)
	assert.Equal(t, archive.Report{Envelopes: 10, Files: 18, Unconfirmed: 6}, w.sync())
}

func TestRunOutlivesAFailedSync(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	w.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusBadGateway})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	a := w.archive(archive.WithOnClosed(func(context.Context, *client.Envelope) error {
		stop()
		return nil
	}))
	require.ErrorIs(t, a.Run(ctx, time.Millisecond), context.Canceled)
	assert.True(t, w.manifest(id).Complete())
	require.ErrorContains(t, a.Run(ctx, 0), "interval")
}

func TestVerifyByFile(t *testing.T) {
	w := newWorld(t)
	id := w.send("a.pdf")
	require.NoError(t, w.FailCertificate(id))
	require.NoError(t, w.SignAll(id))
	w.CorruptNextDownload()
	w.sync()

	assert.Equal(t, 1, w.sync(archive.WithVerifyByFile()).Files, "the corrupt copy is found out and replaced")
	assert.Equal(t, w.completion(id).Documents[0].SignedSHA256, w.contents()[id+"/a.pdf"])
	assert.False(t, w.manifest(id).Files[0].Unconfirmed)
	w.sync(archive.WithVerifyByFile())
	assert.Equal(t, 2, w.Calls()["verifyDocumentFile"])
}

func TestAFileThatVerifyByFileRejectedStaysRejected(t *testing.T) {
	w := newWorld(t)
	id := w.send("a.pdf")
	require.NoError(t, w.FailCertificate(id))
	require.NoError(t, w.SignAll(id))
	good := w.completion(id).Documents[0].SignedSHA256
	w.CorruptNextDownload()
	w.sync()
	w.Advance(100 * day)
	w.sync(archive.WithVerifyByFile())
	assert.Contains(t, w.check(), "a.pdf: hash-mismatch")

	w.Advance(day)
	require.NoError(t, w.archive().Dispatch(t.Context(), w.event(id, events.TypeDocumentRestored)))
	assert.Equal(t, good, w.contents()[id+"/a.pdf"])
}

func TestVerifyByFileKeepsToTheRateLimit(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l")
	w.sync()
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := w.archive(archive.WithVerifyByFile()).Save(ctx, id)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.LessOrEqual(t, w.Calls()["verifyDocumentFile"], 10)
}
