package openapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// This takes each field out of each fixture. Only a required field of a required part
// may cost the event; one in an optional part costs that part.
func TestParseRequiresWhatTheContractRequires(t *testing.T) {
	schema := loadContract(t).Components.Schemas["WebhookEvent"].Value
	notMalformed := []string{"id", "type", "data", "data.envelope"} // not an event, or a probe
	requiredByType := []string{"data.signer", "data.document"}
	inOptionalPart := regexp.MustCompile(`^data\.(documents\.\d+|evidenceCertificate|auditChainHead|retention)\b`)

	for name, event := range fixtures(t, "events") {
		eachField(event, schema, "", func(parent map[string]any, key, path string, required bool) {
			if slices.Contains(notMalformed, path) {
				return
			}
			original := parent[key]
			defer func() { parent[key] = original }()
			for _, remove := range []func(){func() { parent[key] = nil }, func() { delete(parent, key) }} {
				remove()
				body, err := json.Marshal(event)
				require.NoError(t, err)
				parsed, err := events.Parse(body)
				_, isArray := original.([]any)
				_, isNull := parent[key]
				switch part := inOptionalPart.FindString(path); {
				case !required && !slices.Contains(requiredByType, path), isArray && isNull:
					require.NoError(t, err, "%s without %s", name, path)
					assert.Empty(t, parsed.Metadata().Skipped)
				case part != "":
					require.NoError(t, err, "%s without %s", name, path)
					assert.Equal(t, []string{part}, parsed.Metadata().Skipped)
				default:
					var malformed *events.Malformed
					require.ErrorAs(t, err, &malformed, "%s without %s", name, path)
					assert.Equal(t, path, malformed.Field)
				}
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
