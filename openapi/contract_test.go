package openapi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadContract(t *testing.T) *openapi3.T {
	t.Helper()
	contract, err := openapi3.NewLoader().LoadFromFile("bb-sign.yaml")
	require.NoError(t, err)
	return contract
}

// fixtures returns the decoded JSON files of a folder of testdata, by base name.
func fixtures(t *testing.T, folder string) map[string]map[string]any {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "testdata", folder, "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string]map[string]any{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var value map[string]any
		require.NoError(t, json.Unmarshal(data, &value), path)
		all[strings.TrimSuffix(filepath.Base(path), ".json")] = value
	}
	return all
}

func TestContractIsValidAndWhole(t *testing.T) {
	contract := loadContract(t)
	require.NoError(t, contract.Validate(t.Context()))

	operations, objects := 0, 0
	for _, path := range contract.Paths.Map() {
		for _, op := range path.Operations() {
			operations++
			assert.NotEmpty(t, op.Description, op.OperationID)
		}
	}
	for name, schema := range contract.Components.Schemas {
		if len(schema.Value.Enum) == 0 {
			objects++
		}
		assert.NotEmpty(t, schema.Value.Description, name)
	}
	assert.Equal(t, 25, operations)
	assert.Equal(t, 54, objects)
}

func TestFixturesFitTheContract(t *testing.T) {
	schemas := loadContract(t).Components.Schemas
	// The contract is open to new fields, but a fixture must not invent any.
	for _, schema := range schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	strict := []openapi3.SchemaValidationOption{
		openapi3.EnableFormatValidation(),
		openapi3.WithStringFormatValidator("uuid", openapi3.NewRegexpFormatValidator(openapi3.FormatOfStringForUUIDOfRFC4122)),
	}

	var types []any
	for name, event := range fixtures(t, "events") {
		require.NoError(t, schemas["WebhookEvent"].Value.VisitJSON(event, strict...), name)
		types = append(types, event["type"])
	}
	assert.ElementsMatch(t, schemas["EventType"].Value.Enum, types)

	for name, reply := range fixtures(t, "replies") {
		require.Contains(t, schemas, name)
		require.NoError(t, schemas[name].Value.VisitJSON(reply, strict...), name)
	}
}
