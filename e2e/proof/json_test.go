package proof_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/sample"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestOurDecodingAgreesWithEncodingJSON(t *testing.T) {
	// Pieces of a JSON string as it is on the wire, well-formed or not.
	pieces := rapid.SampledFrom([]string{"a", "ñ", "🖋", `\"`, `\\`, `\/`, `\n`, `\u0000`, `\u00f1`, `\ud83d\udd8b`, `\ud83d`, `\udd8b`, "\xff", "\xe2\x82"})
	times := rapid.StringMatching(`20[0-9]{2}-0[1-9]-1[0-9]T[01][0-9]:[0-5][0-9]:[0-5][0-9](\.[0-9]{1,12})?(Z|[+-]0[0-9]:[03]0)`)
	extras := rapid.SampledFrom([]string{"", `"new":{"a":[1e400,null]},`, `"created_at":7,`, `"title":"first",`, `"expiresAt":null,`})

	rapid.Check(t, func(t *rapid.T) {
		source := sample.New(rapid.Uint64().Draw(t, "seed"))
		event := source.Event(rapid.SampledFrom(events.Types()).Draw(t, "type"), rapid.IntRange(0, 3).Draw(t, "documents"))
		event.Data.Envelope.Title = "TITLE"
		createdAt := sample.JSON(event.Data.Envelope.CreatedAt)
		body := []byte(strings.NewReplacer(
			"TITLE", strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "title"), ""),
			string(createdAt), `"`+times.Draw(t, "time")+`"`,
			`"envelope":{`, `"envelope":{`+extras.Draw(t, "extra"),
			`"status":`, rapid.SampledFrom([]string{`"status":`, `"STATUS" : `, `"st\u0061tus":`}).Draw(t, "name"),
		).Replace(string(sample.JSON(event))))

		var want events.WebhookEvent
		require.NoError(t, json.Unmarshal(body, &want))
		got, err := events.Parse(bytes.Clone(body))
		require.NoError(t, err)

		meta := got.Metadata()
		ours := events.WebhookEvent{ID: meta.EventID, Type: meta.Type, APIVersion: meta.APIVersion, CreatedAt: meta.CreatedAt}
		for field, value := range reflect.ValueOf(got).Elem().Fields() {
			if !field.Anonymous {
				set(reflect.ValueOf(&ours.Data).Elem().FieldByName(field.Name), value)
			}
		}
		require.Equal(t, want, ours)
	})
}

// set assigns value to a field of its type, or of a pointer to it.
func set(field, value reflect.Value) {
	if field.Type() != value.Type() {
		value = value.Addr()
	}
	field.Set(value)
}
