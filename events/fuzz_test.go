package events_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

func FuzzParseAgreesWithEncodingJSON(f *testing.F) {
	for _, eventType := range events.Types() {
		f.Add(fixture(f, eventType))
	}
	for _, title := range []string{`"\ud83d\ud83d\udd8b"`, `"\uDD8B\n"`, "\"\xe2\x82\xff\"", `"a","TITLE":"b"`, `"a","title":null`, `"a","t\u0069tle":"b"`, "\"a\n\"", `"a",`} {
		f.Add(edited(f, events.TypeEnvelopeSent, `"Contrato de Prestación"`, title))
	}
	for _, order := range []string{"-0", "1.0", "1e1", "01", "2147483648", "-"} {
		f.Add(edited(f, events.TypeSignerSigned, `"signOrder": 1`, `"signOrder": `+order))
	}
	f.Add(edited(f, events.TypeSignerSigned, `"signer": {`, `"signer": {"id":"a","email":"b","name":"c","signOrder":1,"status":"d","authMethod":"e"}, "signer": {"id":"f","email":"g","name":"h","signOrder":2,"status":"i"}, "x": {`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var want events.WebhookEvent
		refusal := json.Unmarshal(body, &want)
		event, err := events.Parse(body)

		if !json.Valid(body) {
			require.ErrorIs(t, err, events.ErrNotEvent)
		}
		if refusal != nil {
			return // we may still skip the part at fault
		}
		if want.ID == "" || want.Type == "" {
			require.ErrorIs(t, err, events.ErrNotEvent)
			return
		}
		if malformed, ok := errors.AsType[*events.Malformed](err); ok {
			require.Contains(t, []string{"is missing", "is empty"}, malformed.Problem, "all that encoding/json does not check")
			event = malformed
		} else {
			require.NoError(t, err)
		}

		meta := event.Metadata()
		require.Equal(t, events.Meta{
			EventID: want.ID, Type: want.Type, APIVersion: want.APIVersion, CreatedAt: want.CreatedAt, Raw: body, Skipped: meta.Skipped,
		}, meta)
		if _, ok := events.EnvelopeOf(event); ok && meta.Skipped == nil {
			requireParts(t, body, event)
		}
	})
}

// requireParts holds each field of an event to what encoding/json makes of that part.
func requireParts(t *testing.T, body []byte, event events.Event) {
	t.Helper()
	want := events.WebhookEvent{Data: events.WebhookEventData{SignedDocumentsStatus: events.SignedDocumentsStatusReady}}
	require.NoError(t, json.Unmarshal(body, &want))
	for field, got := range reflect.ValueOf(event).Elem().Fields() {
		if field.Anonymous {
			continue
		}
		part := reflect.ValueOf(want.Data).FieldByName(field.Name)
		if part.Type() != got.Type() {
			part = part.Elem()
		}
		require.Equal(t, part.Interface(), got.Interface(), field.Name)
	}
}
