package bbsigntest_test

import (
	"log/slog"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestNewEventBuildsEveryType(t *testing.T) {
	for _, eventType := range events.Types() {
		event := bbsigntest.NewEvent(eventType, bbsigntest.WithSample(bbsigntest.Sample{ID: absentID, Draft: true}))
		meta := event.Metadata()
		assert.Equal(t, eventType, meta.Type)
		assert.WithinDuration(t, time.Now(), meta.CreatedAt, 10*time.Minute, eventType)
		assert.Contains(t, string(meta.Raw), `"id":"`+absentID)
		assert.Equal(t, event, ok(events.Parse(meta.Raw)))
	}
	assert.IsType(t, &events.Unknown{}, bbsigntest.NewEvent("envelope.declined"))
	assert.Panics(t, func() {
		bbsigntest.NewEvent(events.TypeEnvelopeSent, bbsigntest.WithSample(bbsigntest.Sample{ID: "7"}))
	})
}

func TestAnExpiredEventKeepsTheSamplesTime(t *testing.T) {
	at := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	event := bbsigntest.NewEvent(events.TypeEnvelopeExpired, bbsigntest.WithSample(bbsigntest.Sample{ExpiresAt: at}))
	assert.Equal(t, &at, event.(*events.EnvelopeExpired).Envelope.ExpiresAt)
}

func TestWithDataChangesTheBody(t *testing.T) {
	event := bbsigntest.NewEvent(events.TypeEnvelopeCompleted, bbsigntest.WithEventID("event-1"), bbsigntest.WithData(func(d *events.WebhookEventData) {
		d.EvidenceStatus, d.EvidenceCertificate = events.EvidenceStatusPending, nil
	})).(*events.EnvelopeCompleted)
	assert.Equal(t, "event-1", event.EventID)
	assert.Equal(t, events.EvidenceStatusPending, event.EvidenceStatus)
	assert.Contains(t, string(event.Raw), `"evidenceCertificate":null`)

	broken := bbsigntest.NewEvent(events.TypeSignerSigned, bbsigntest.WithData(func(d *events.WebhookEventData) { d.Signer = nil }))
	assert.Equal(t, "data.signer", broken.(*events.Malformed).Field)
}

func TestNewRequestIsSignedAsTold(t *testing.T) {
	receiver := httptest.NewServer(ok(webhooks.NewHandler(secret, webhooks.Callbacks{}, webhooks.WithLogger(slog.New(slog.DiscardHandler)))))
	defer receiver.Close()
	status := func(secret string, opts ...bbsigntest.RequestOption) int {
		resp, err := receiver.Client().Do(bbsigntest.NewRequest(receiver.URL, bbsigntest.NewEvent(events.TypeEnvelopeSent), secret, opts...))
		require.NoError(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	assert.Equal(t, 200, status(secret))
	assert.Equal(t, 401, status("another"))
	assert.Equal(t, 200, status("another", bbsigntest.WithOldSecret(secret)))
	assert.Equal(t, 401, status(secret, bbsigntest.WithSignedAt(time.Now().Add(-time.Hour))))
}
