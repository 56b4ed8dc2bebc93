package drift_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/drift"
)

const ours = `{"security":[{"token":[]}],"paths":{"/things/{id}":{"post":{"operationId":"put","security":[],
	"parameters":[{"name":"id","in":"path"},{"name":"dry","in":"query","schema":{"type":"boolean"}}],
	"requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{"note":{"type":"string"}}}}}},
	"responses":{"200":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Thing"}}}}}}}},
	"components":{"schemas":{"WebhookEvent":{},"ErrorResponse":{},
		"Kind":{"type":"string","enum":["A","B"]},
		"Thing":{"type":"object","required":["size"],"properties":{"size":{"type":"integer","format":"int32"},
			"kind":{"allOf":[{"$ref":"#/components/schemas/Kind"}]},
			"tags":{"type":"object","additionalProperties":{"type":"string"}}}}}}}`

func TestCompare(t *testing.T) {
	parse := func(text string) *drift.Document {
		d, err := drift.Parse([]byte(text))
		require.NoError(t, err)
		return d
	}
	for _, tc := range []struct{ old, replacement, breaking, harmless string }{
		// Other ways to write the same contract.
		{"Thing", "Renamed", "", ""},
		{"{id}", "{thingId}", "", ""},
		{"application/json", "*/*", "", ""},
		{`"type":"integer"`, `"type":["integer","null"]`, "", ""},
		{`"allOf":[`, `"oneOf":[{"type":"null"},`, "", ""},
		{`,"enum":["A","B"]`, "", "", ""},

		{`"post"`, `"put"`, "missing operation POST /things/{id}", "new operation PUT /things/{id}"},
		{`"security":[],`, "", "changed operation POST /things/{id}: it needs a token", ""},
		{`"dry",`, `"dry","required":true,`, "changed field put.parameters.dry: required, was optional", ""},
		{`"note"`, `"memo"`, "missing field put.request.note", "new field put.request.memo"},
		{`"properties":{"note"`, `"required":["why"],"properties":{"why":{},"note"`, "new required field put.request.why", ""},
		{`"required":["size"]`, `"required":["kind"]`, "changed field Thing.size: optional, was required", "changed field Thing.kind: required, was optional"},
		{`"integer"`, `"string"`, "changed type of Thing.size: string, was integer", ""},
		{"int32", "int64", "changed format of Thing.size: int64, was int32", ""},
		{`"additionalProperties":{"type":"string"}`, `"additionalProperties":{"type":"number"}`, "changed type of Thing.tags{}: number, was string", ""},
		{`"B"`, `"C"`, "missing value B of Kind", "new value C of Kind"},
		{`"Kind":{`, `"Kind":{"$ref":"#/components/schemas/Kind",`, "changed type of Thing.kind: none, was string", ""},
	} {
		require.Contains(t, ours, tc.old)
		changes := parse(ours).Compare(parse(strings.ReplaceAll(ours, tc.old, tc.replacement)))
		assert.Equal(t, tc.breaking, strings.Join(changes.Breaking, "; "))
		assert.Equal(t, tc.harmless, strings.Join(changes.Harmless, "; "))
	}
}
