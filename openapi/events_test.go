package openapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Parse lists the required fields by hand, for speed. This holds that list to the
// contract, by taking each field out of each fixture.
func TestParseRequiresWhatTheContractRequires(t *testing.T) {
	schema := loadContract(t).Components.Schemas["WebhookEvent"].Value
	notMalformed := []string{"id", "type", "data", "data.envelope"} // not an event, or a probe
	partOfItsType := []string{"data.signer", "data.document"}

	for name, event := range fixtures(t, "events") {
		eachField(event, schema, "", func(parent map[string]any, key, path string, required bool) {
			impliedByLevel := key == "partialRows" && parent["level"] == "FULL"
			if slices.Contains(notMalformed, path) || impliedByLevel {
				return
			}
			original := parent[key]
			defer func() { parent[key] = original }()
			for _, remove := range []func(){func() { parent[key] = nil }, func() { delete(parent, key) }} {
				remove()
				body, err := json.Marshal(event)
				require.NoError(t, err)
				_, err = events.Parse(body)
				if !required && !slices.Contains(partOfItsType, path) {
					require.NoError(t, err, "%s without %s", name, path)
					continue
				}
				var malformed *events.Malformed
				require.ErrorAs(t, err, &malformed, "%s without %s", name, path)
				assert.Contains(t, malformed.Field, path)
			}
		})
	}
}

func eachField(value any, schema *openapi3.Schema, prefix string, visit func(parent map[string]any, key, path string, required bool)) {
	if len(schema.AllOf) > 0 {
		schema = schema.AllOf[0].Value
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachField(item, schema.Items.Value, fmt.Sprint(prefix, i, "."), visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if value[key] != nil {
				visit(value, key, prefix+key, slices.Contains(schema.Required, key))
				eachField(value[key], schema.Properties[key].Value, prefix+key+".", visit)
			}
		}
	}
}
