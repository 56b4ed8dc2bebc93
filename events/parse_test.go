package events_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

func fixture(t testing.TB, eventType events.Type) []byte {
	t.Helper()
	body, err := os.ReadFile("../testdata/events/" + string(eventType) + ".json")
	require.NoError(t, err)
	return body
}

// edited returns a fixture with the first occurrence of old replaced.
func edited(t testing.TB, eventType events.Type, old, replacement string) []byte {
	t.Helper()
	body := string(fixture(t, eventType))
	require.Contains(t, body, old)
	return []byte(strings.Replace(body, old, replacement, 1))
}

func parseAs[E events.Event](t *testing.T, body []byte) E {
	t.Helper()
	event, err := events.Parse(body)
	require.NoError(t, err)
	typed, ok := event.(E)
	require.True(t, ok, "got %T", event)
	assert.Equal(t, body, event.Metadata().Raw)
	return typed
}

func TestEachTypeHasItsOwnGoType(t *testing.T) {
	sent := parseAs[*events.EnvelopeSent](t, fixture(t, events.TypeEnvelopeSent))
	assert.Equal(t, events.TypeEnvelopeSent, sent.Type)
	assert.Equal(t, "2026-08-09", sent.APIVersion)
	assert.Equal(t, time.Date(2026, 11, 4, 16, 40, 12, 345e6, time.UTC), sent.CreatedAt)
	assert.Equal(t, "Contrato de Prestación", sent.Envelope.Title)
	assert.Equal(t, time.Date(2026, 12, 1, 5, 0, 0, 0, time.UTC), sent.Envelope.ExpiresAt.UTC())
	assert.NotEqual(t, sent.EventID, sent.Envelope.ID)

	cancelled := parseAs[*events.EnvelopeCancelled](t, fixture(t, events.TypeEnvelopeCancelled))
	assert.Nil(t, cancelled.Envelope.ExpiresAt)
	expired := parseAs[*events.EnvelopeExpired](t, fixture(t, events.TypeEnvelopeExpired))
	assert.Equal(t, events.EnvelopeStatusExpired, expired.Envelope.Status)
	viewed := parseAs[*events.SignerViewed](t, fixture(t, events.TypeSignerViewed))
	assert.Nil(t, viewed.Signer.SignedAt)
	signed := parseAs[*events.SignerSigned](t, fixture(t, events.TypeSignerSigned))
	assert.Equal(t, "ana@example.com", signed.Signer.Email)

	completed := parseAs[*events.EnvelopeCompleted](t, fixture(t, events.TypeEnvelopeCompleted))
	assert.Len(t, completed.Documents[0].SignedSHA256, 64)
	assert.Equal(t, "es", completed.EvidenceCertificate.Language)
	assert.Equal(t, 2027, completed.Retention.DeletesAt.Year())
	issued := parseAs[*events.EvidenceIssued](t, fixture(t, events.TypeEnvelopeEvidenceIssued))
	assert.Equal(t, []string{"MIGRATED"}, issued.AuditChainHead.AuditCoverage.Reasons)
	restored := parseAs[*events.DocumentRestored](t, fixture(t, events.TypeDocumentRestored))
	assert.Equal(t, events.DocumentKindSigned, restored.Document.Kind)
}

func TestWhatMayChangeDoesNotBreakAnEvent(t *testing.T) {
	const title = `"Contrato de Prestación"`
	for name, tc := range map[string]struct{ old, replacement, wantTitle string }{
		"unknown field":                {title, `"A", "colour": {"deep": [1e999]}`, "A"},
		"lookalike field":              {title, `"A", "created_at": 7`, "A"},
		"empty title":                  {title, `""`, ""},
		"lone surrogate":               {title, `"A\ud83d"`, "A\ufffd"},
		"invalid UTF-8":                {title, "\"A\xff\"", "A\ufffd"},
		"repeated name":                {title, `"A", "title": "B"`, "B"},
		"unknown status":               {`"CANCELLED"`, `"VOIDED"`, "Contrato de Prestación"},
		"unknown version":              {`"2026-08-09"`, `"2031-01-01"`, "Contrato de Prestación"},
		"another type's part, broken":  {`"data": {`, `"data": {"signer": 7, "documents": "none",`, "Contrato de Prestación"},
		"another type's part, partial": {`"data": {`, `"data": {"signer": {"name": "Ana"},`, "Contrato de Prestación"},
	} {
		t.Run(name, func(t *testing.T) {
			e := parseAs[*events.EnvelopeCancelled](t, edited(t, events.TypeEnvelopeCancelled, tc.old, tc.replacement))
			assert.Equal(t, tc.wantTitle, e.Envelope.Title)
		})
	}
}

func TestAnOlderCompletionIsReady(t *testing.T) {
	e := parseAs[*events.EnvelopeCompleted](t, edited(t, events.TypeEnvelopeCancelled, "envelope.cancelled", "envelope.completed"))
	assert.Equal(t, events.SignedDocumentsStatusReady, e.SignedDocumentsStatus)
	assert.Empty(t, e.Documents)
}

func TestUnknown(t *testing.T) {
	for _, rest := range []string{
		`"type":"webhook.test"`,
		`"type":"webhook.test","data":[1,2],"createdAt":5,"apiVersion":{}`,
		`"type":"envelope.archived","data":{"envelope":"gone"}`,
		`"type":"envelope.completed"`,
		`"type":"envelope.completed","data":{}`,
		`"type":"envelope.completed","data":"ping"`,
		`"type":"signer.signed","data":{"envelope":null,"signer":7}`,
	} {
		e := parseAs[*events.Unknown](t, []byte(`{"id":"evt_1",`+rest+`}`))
		assert.Equal(t, "evt_1", e.EventID)
		assert.Contains(t, rest, string(e.Type))
	}
}

func TestMalformedNamesTheFieldAndNotItsValue(t *testing.T) {
	for _, tc := range []struct {
		eventType              events.Type
		old, replacement, want string
	}{
		{events.TypeSignerSigned, `"signOrder": 1`, `"signOrder": "private"`, "data.signer.signOrder is not a whole number in range"},
		{events.TypeSignerSigned, `"signer"`, `"private"`, "data.signer is missing"},
		{events.TypeSignerSigned, `"2026-11-03T09:15:00Z"`, `"private"`, "data.envelope.createdAt is not an RFC 3339 time"},
		{events.TypeSignerSigned, `"envelope": {`, `"envelope": "private", "x": {`, "data.envelope is not an object"},
		{events.TypeSignerSigned, `"title"`, `"id": "", "title"`, "data.envelope.id is empty"},
		{events.TypeEnvelopeCompleted, `"2026-08-09"`, `9`, "apiVersion is not a string"},
	} {
		body := edited(t, tc.eventType, tc.old, tc.replacement)
		event, err := events.Parse(body)
		assert.Nil(t, event)
		var malformed *events.Malformed
		require.ErrorAs(t, err, &malformed)
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), "private")
		assert.Equal(t, tc.eventType, malformed.Type)
		assert.NotEmpty(t, malformed.EventID)
		assert.Equal(t, body, malformed.Raw)
	}
}

func TestAnOptionalPartIsSkippedAndTheRestIsKept(t *testing.T) {
	type completed = events.EnvelopeCompleted
	for _, tc := range []struct {
		old, replacement, skipped string
		lose                      func(*completed)
	}{
		{`"reasons": []`, `"reasons": null`, "", func(e *completed) { e.AuditChainHead.AuditCoverage.Reasons = nil }},
		{`"reasons": []`, `"reasons": 7`, "data.auditChainHead", func(e *completed) { e.AuditChainHead = nil }},
		{`"deletesAt"`, `"later"`, "data.retention", func(e *completed) { e.Retention = nil }},
		{`"documentId"`, `"later"`, "data.documents.0", func(e *completed) { e.Documents = e.Documents[1:] }},
		{`"documents": [`, `"documents": [null, {"documentId": "a"},`, "data.documents.0 data.documents.1", func(*completed) {}},
		{`"signedSha256":`, `"signedSha256": [1], "x":`, "data.documents.0.signedSha256", func(e *completed) { e.Documents[0].SignedSHA256 = "" }},
		{`"expiresAt":`, `"expiresAt": "soon", "x":`, "data.envelope.expiresAt", func(e *completed) { e.Envelope.ExpiresAt = nil }},
		{`"READY"`, `true`, "data.signedDocumentsStatus", func(e *completed) { e.SignedDocumentsStatus = "" }},
		{`"data": {`, `"data": {"signer": 7,`, "", func(*completed) {}},
	} {
		want := parseAs[*completed](t, fixture(t, events.TypeEnvelopeCompleted))
		tc.lose(want)
		got := parseAs[*completed](t, edited(t, events.TypeEnvelopeCompleted, tc.old, tc.replacement))
		assert.Equal(t, tc.skipped, strings.Join(got.Skipped, " "))
		want.Raw, want.Skipped = got.Raw, got.Skipped
		assert.Equal(t, want, got, tc.replacement)
	}
}

func TestAnEnvelopeThatMayHaveMovedIsNoProbe(t *testing.T) {
	event := func(version, data string) []byte {
		return []byte(`{"id":"a","type":"envelope.completed","createdAt":"2026-11-03T09:15:04Z","apiVersion":"` + version + `","data":` + data + `}`)
	}
	parseAs[*events.Unknown](t, event("2026-08-09", `{"ping":true}`))
	parseAs[*events.Unknown](t, event("2031-01-01", `{}`))
	_, err := events.Parse(event("2031-01-01", `{"contract":{"id":"b"}}`))
	var malformed *events.Malformed
	require.ErrorAs(t, err, &malformed)
	assert.Equal(t, "data.envelope", malformed.Field)
	_, err = events.Parse(event("2031-01-01", `null,"payload":{"envelope":{"id":"b"}}`))
	require.ErrorContains(t, err, "data is missing")
}

func TestEnvelopeOf(t *testing.T) {
	for _, eventType := range events.Types() {
		envelope, ok := events.EnvelopeOf(parseAs[events.Event](t, fixture(t, eventType)))
		assert.True(t, ok)
		assert.Equal(t, "Contrato de Prestación", envelope.Title)
	}
	for _, event := range []events.Event{&events.Unknown{}, &events.Malformed{}, nil} {
		_, ok := events.EnvelopeOf(event)
		assert.False(t, ok)
	}
}

func TestNotAnEvent(t *testing.T) {
	for _, body := range []string{
		``, `null`, `[]`, `"text"`, `{}`, `{"id":"a"}`, `{"type":"a"}`, `{"id":"","type":"a"}`,
		`{"id":1,"type":"a"}`, `{"id":"a","type":"b"`, `{"id":"a","type":"b"}{}`,
	} {
		_, err := events.Parse([]byte(body))
		require.ErrorIs(t, err, events.ErrNotEvent, body)
	}
}

func TestEventsShareNothing(t *testing.T) {
	first := parseAs[*events.EnvelopeCompleted](t, fixture(t, events.TypeEnvelopeCompleted))
	want := first.Documents[0]
	second := parseAs[*events.EnvelopeCompleted](t, edited(t, events.TypeEnvelopeCompleted, `"signedSha256"`, `"later"`))
	assert.Empty(t, second.Documents[0].SignedSHA256)
	assert.Equal(t, want, first.Documents[0])

	parseAs[*events.SignerSigned](t, fixture(t, events.TypeSignerSigned))
	_, err := events.Parse(edited(t, events.TypeSignerSigned, `"email"`, `"later"`))
	require.ErrorContains(t, err, "data.signer.email is missing")
}
