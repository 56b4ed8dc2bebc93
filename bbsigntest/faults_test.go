package bbsigntest_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// An application is the SDK's handler and client, put together as a user would.
type application struct {
	c          *client.Client
	sub        *bbsigntest.Subscription
	kept       []string // the hashes of signed copies
	evidence   int
	failures   []error
	completion *events.EnvelopeCompleted
}

func (f *fixture) deploy(opts ...bbsigntest.SubscribeOption) *application {
	app := &application{c: f.Client()}
	handler := ok(webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
			app.completion = e
			err := app.keep(ctx, e)
			if err != nil {
				app.failures = append(app.failures, err)
			}
			return err
		},
		EvidenceIssued: func(ctx context.Context, e *events.EvidenceIssued) error { return app.keepEvidence(ctx, e.Envelope.ID) },
	}, webhooks.WithLogger(slog.New(slog.DiscardHandler))))
	app.sub = f.subscribe(handler, append(opts, bbsigntest.WithSecret(secret))...)
	return app
}

func (app *application) keep(ctx context.Context, e *events.EnvelopeCompleted) error {
	docs, err := app.c.ListEnvelopeDocuments(ctx, e.Envelope.ID)
	if err != nil {
		return err
	}
	var file strings.Builder
	if _, err := app.c.DownloadSigned(ctx, e.Envelope.ID, docs[0], &file, e.Documents[0].SignedSHA256); err != nil {
		return err
	}
	app.kept = append(app.kept, hash(file.String()))
	if e.EvidenceStatus != events.EvidenceStatusIssued {
		return nil
	}
	return app.keepEvidence(ctx, e.Envelope.ID)
}

func (app *application) keepEvidence(ctx context.Context, envelopeID string) error {
	_, err := app.c.DownloadEvidence(ctx, envelopeID, io.Discard, io.Discard)
	if err == nil {
		app.evidence++
	}
	return err
}

func TestHandlerAndClientComeThroughEachFault(t *testing.T) {
	type outcome struct {
		failure    error // of the callback's first run
		noEvidence bool
		calls      map[string]int
	}
	for name, test := range map[string]struct {
		subscribe []bbsigntest.SubscribeOption
		fault     func(f *fixture, id string) error
		want      outcome
	}{
		"duplicates": {subscribe: []bbsigntest.SubscribeOption{bbsigntest.WithDuplicates()}},
		"reordering": {subscribe: []bbsigntest.SubscribeOption{bbsigntest.WithReordering()}},
		"copies in preparation": {
			fault: func(f *fixture, id string) error { return f.DelaySignedCopies(id, 30*time.Second) },
			want:  outcome{failure: client.ErrNotReady},
		},
		"late certificate": {fault: func(f *fixture, id string) error { return f.DelayCertificate(id, 3*time.Hour) }},
		"failed certificate": {
			fault: (*fixture).FailCertificate,
			want:  outcome{noEvidence: true},
		},
		"API error": {
			fault: always(func(f *fixture) { f.FailNext("listEnvelopeDocuments", client.Error{StatusCode: 503}) }),
			want:  outcome{calls: map[string]int{"listEnvelopeDocuments": 2}},
		},
		"lost reply": {
			fault: always(func(f *fixture) { f.LoseNextReply("listEnvelopeDocuments") }),
			want:  outcome{calls: map[string]int{"listEnvelopeDocuments": 2}},
		},
		"expired token": {
			fault: always((*fixture).ExpireTokens),
			want:  outcome{calls: map[string]int{"token": 1, "listEnvelopeDocuments": 2}},
		},
		"cut download": {
			fault: always((*fixture).CutNextDownload),
			want:  outcome{calls: map[string]int{"download": 4}},
		},
		"corrupted download": {
			fault: always((*fixture).CorruptNextDownload),
			want:  outcome{failure: client.ErrHashMismatch},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			app, id := f.deploy(test.subscribe...), f.sent()
			ok(app.c.GetEnvelope(f.ctx, id))
			f.ResetCalls()
			if test.fault != nil {
				require.NoError(t, test.fault(f, id))
			}
			require.NoError(t, f.SignAll(id))
			f.Advance(day)

			assert.Subset(t, f.Calls(), test.want.calls)
			require.ErrorIs(t, errors.Join(app.failures...), test.want.failure)
			assert.Equal(t, []string{hash(get(f.document(id).SignedURL).body)}, app.kept)
			assert.Equal(t, test.want.noEvidence, app.evidence != 1)
			for _, delivery := range app.sub.Deliveries() {
				assert.Equal(t, bbsigntest.Delivered, delivery.Status)
			}
		})
	}
}

func always(fault func(*fixture)) func(*fixture, string) error {
	return func(f *fixture, _ string) error {
		fault(f)
		return nil
	}
}

func TestDuplicatedAndReorderedDeliveries(t *testing.T) {
	f := start(t)
	plain, twice, reversed := f.listen(200), f.listen(200, bbsigntest.WithDuplicates()), f.listen(200, bbsigntest.WithReordering())
	f.completed()
	require.Len(t, twice.bodies, 12)
	assert.Equal(t, plain.bodies, slices.CompactFunc(twice.bodies, bytes.Equal))
	slices.Reverse(reversed.bodies)
	assert.Equal(t, plain.bodies, reversed.bodies)
}

func TestWhenCompletionIsAnnounced(t *testing.T) {
	for name, test := range map[string]struct {
		delay, announcedAfter time.Duration
		fails                 bool
		announced, final      events.EvidenceStatus
		lateNotices           int
	}{
		"slow":         {time.Hour, time.Hour, false, "ISSUED", "ISSUED", 0},
		"late":         {5 * time.Hour, 2 * time.Hour, false, "PENDING", "ISSUED", 1},
		"failed":       {0, 0, true, "FAILED", "FAILED", 0},
		"late failure": {5 * time.Hour, 2 * time.Hour, true, "PENDING", "FAILED", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			e, id := f.listen(200), f.sent()
			require.NoError(t, f.DelayCertificate(id, test.delay))
			if test.fails {
				require.NoError(t, f.FailCertificate(id))
			}
			f.signed(id)
			f.refused(errOf(f.c.GetEvidenceLinks(f.ctx, id)), 409, client.ErrorCodeEvidenceNotAvailable)
			f.Advance(day)

			notices := received[*events.EnvelopeCompleted](e)
			require.Len(t, notices, 1)
			assert.Equal(t, test.announcedAfter, notices[0].CreatedAt.Sub(notices[0].Envelope.CreatedAt).Round(time.Minute))
			assert.Equal(t, test.announced, notices[0].EvidenceStatus)
			assert.Equal(t, test.announced == "ISSUED", notices[0].EvidenceCertificate != nil)
			assert.Len(t, received[*events.EvidenceIssued](e), test.lateNotices)
			assert.Equal(t, test.final, ok(f.c.GetEvidenceCertificate(f.ctx, id)).Status)
		})
	}
}

func TestAnEnvelopesStateShowsItsFaults(t *testing.T) {
	f := start(t)
	id := f.sent()
	require.NoError(t, errors.Join(f.DelaySignedCopies(id, time.Hour), f.FailCertificate(id)))
	assert.Equal(t, bbsigntest.EnvelopeState{Faults: []string{"failing certificate", "late signed copies"}}, ok(f.EnvelopeState(id)))
	f.signed(id)
	assert.Equal(t, bbsigntest.EnvelopeState{SignedCopies: "PREPARING", Certificate: "FAILED", Faults: []string{"late signed copies"}}, ok(f.EnvelopeState(id)))
}

func TestAnOmittedCertificateIsUnavailable(t *testing.T) {
	f := start(t)
	e, id := f.listen(200), f.sent()
	require.NoError(t, f.OmitCertificate(id))
	f.signed(id)
	assert.Equal(t, events.EvidenceStatusUnavailable, received[*events.EnvelopeCompleted](e)[0].EvidenceStatus)
	assert.NotEmpty(t, f.document(id).SignedURL)
	require.ErrorContains(t, f.ReissueCertificate(id), "has not failed")
}

func TestAFailedCertificateCanBeReissued(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	fail := func(id string) string {
		require.NoError(t, f.FailCertificate(id))
		return f.signed(id)
	}
	mended, hopeless, archived, late := fail(f.sent()), fail(f.sent()), f.sent(), fail(f.sent())

	f.Advance(29 * day)
	require.NoError(t, f.ReissueCertificate(mended))
	for range 3 {
		require.NoError(t, f.FailCertificate(hopeless))
		require.NoError(t, f.ReissueCertificate(hopeless))
	}
	require.ErrorContains(t, f.ReissueCertificate(hopeless), "3 times")
	fail(archived)
	f.Advance(2 * day)
	require.ErrorContains(t, f.ReissueCertificate(archived), "is archived")
	require.ErrorContains(t, f.ReissueCertificate(late), "over 30 days ago")

	issued := received[*events.EvidenceIssued](e)
	require.Len(t, issued, 1)
	assert.Equal(t, issued[0].EvidenceCertificate.SHA256, hash(get(ok(f.c.GetEvidenceLinks(f.ctx, mended)).DownloadURL).body))
	assert.Len(t, received[*events.EnvelopeCompleted](e), 4)
}

func TestARequestCanLandAfterItsAnswerWasLost(t *testing.T) {
	f := start(t)
	f.DelayNextRequest("createEnvelope", time.Hour)
	require.Error(t, errOf(f.c.CreateEnvelope(f.ctx, placed(f.upload()))))
	f.Advance(59 * time.Minute)
	assert.Empty(t, f.list(client.ListEnvelopesParams{}))
	f.Advance(time.Minute)
	assert.Len(t, f.list(client.ListEnvelopesParams{}), 1)
}

func TestSendingWaitsForALateHash(t *testing.T) {
	f := start(t)
	f.DelayNextHash()
	id := ok(f.c.CreateEnvelope(f.ctx, placed(f.upload()))).ID
	assert.Empty(t, f.document(id).OriginalSHA256)
	f.refused(errOf(f.c.SendEnvelope(f.ctx, id)), 409, client.ErrorCodeDocumentHashMissing)
	f.send(placed(f.upload()))

	f.Advance(time.Hour)
	assert.NotEmpty(t, f.document(id).OriginalSHA256)
	ok(f.c.SendEnvelope(f.ctx, id))
}

func TestFailedSealingLeavesNoCopies(t *testing.T) {
	f := start(t)
	app, id := f.deploy(), f.sent()
	require.NoError(t, f.FailSealing(id))
	f.signed(id)
	f.Advance(day)

	assert.Equal(t, client.StampFailureCodeSignatureImageUnsafe, f.envelope(id).StampFailure.Code)
	assert.Equal(t, events.SignedDocumentsStatusPreparing, app.completion.SignedDocumentsStatus)
	assert.Equal(t, events.EvidenceStatusFailed, app.completion.EvidenceStatus)
	assert.Empty(t, app.completion.Documents[0].SignedSHA256)
	assert.Empty(t, app.kept)
	require.ErrorContains(t, f.FailSealing(id), "before its last signature")
	require.ErrorContains(t, f.FailSealing(absentID), "does not exist")
}

func TestAFailedRestoreCanBeRepeated(t *testing.T) {
	f := start(t)
	e, id := f.listen(200), f.completed()
	f.Advance(90 * day)
	require.NoError(t, f.FailRestore(id))
	for i, want := range []events.RestoreOutcome{events.RestoreOutcomeFailed, events.RestoreOutcomeRestored} {
		ok(f.restore(id, f.document(id)))
		f.Advance(4 * time.Hour)
		assert.Equal(t, want, received[*events.DocumentRestored](e)[i].Document.Outcome)
	}
}

func TestFailNextAnswersAsToldAndDoesNothing(t *testing.T) {
	f := start(t)
	quota := &client.QuotaViolation{Dimension: "envelopes", Limit: 5, Current: 5}
	f.FailNext("createEnvelope", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded, Quota: quota, RetryAfter: time.Minute})
	f.FailNext("createEnvelope", client.Error{StatusCode: 408})
	create := func() error { return errOf(f.c.CreateEnvelope(f.ctx, client.CreateEnvelopeRequest{Title: "Lease"})) }

	refusal := f.refused(create(), 429, client.ErrorCodeQuotaExceeded)
	assert.Equal(t, quota, refusal.Quota)
	assert.Equal(t, time.Minute, refusal.RetryAfter)
	f.refused(create(), 408, "")
	require.NoError(t, create())
	assert.Len(t, f.list(client.ListEnvelopesParams{}), 1)

	assert.Panics(t, func() { f.FailNext("CreateEnvelope", client.Error{StatusCode: 500}) })
	assert.Panics(t, func() { f.FailNext("createEnvelope", client.Error{}) })
}

func TestDownloadFaults(t *testing.T) {
	f := start(t)
	id := f.completed()
	doc := f.document(id)
	whole := get(doc.SignedURL).body

	f.CutNextDownload()
	f.CorruptNextDownload()
	assert.Equal(t, answer{200, whole[:len(whole)/2], io.ErrUnexpectedEOF}, get(doc.SignedURL))
	corrupted := get(doc.SignedURL).body
	assert.Len(t, corrupted, len(whole))
	assert.NotEqual(t, whole, corrupted)
	f.CorruptNextDownload()
	assert.NotContains(t, []string{whole, corrupted}, get(doc.SignedURL).body)

	f.ExpireLinks()
	assert.Equal(t, 403, get(doc.SignedURL).status)
	assert.Equal(t, hash(whole), ok(f.Client().DownloadSigned(f.ctx, id, doc, io.Discard)).SHA256)
}
