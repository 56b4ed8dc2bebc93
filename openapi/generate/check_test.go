package main

import (
	"os"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
)

func TestWhatTheTemplatesCannotExpressIsRefused(t *testing.T) {
	source, err := os.ReadFile("../" + contractFile)
	require.NoError(t, err)
	checkEdited := func(old, replacement string) error {
		require.Contains(t, string(source), old)
		contract, err := openapi3.NewLoader().LoadFromData([]byte(strings.Replace(string(source), old, replacement, 1)))
		require.NoError(t, err)
		return check(contract)
	}
	require.NoError(t, checkEdited("", ""))

	const parameter, field, requestField = "        - name: page\n", "        documentCount:", "        linkTtlHours:"
	withParameter := func(p string) error { return checkEdited(parameter, "        - "+p+"\n"+parameter) }
	withField := func(f string) error { return checkEdited(field, "        "+f+"\n"+field) }
	for want, err := range map[string]error{
		"parameter X-Key: a header parameter":     withParameter("{name: X-Key, in: header, required: true, schema: {type: string}}"),
		"parameter slug: a path parameter must":   withParameter("{name: slug, in: path, required: true, schema: {type: string}}"),
		"parameter mine: a query parameter must":  withParameter("{name: mine, in: query, required: true, schema: {type: boolean}}"),
		"parameter ids: a query parameter must":   withParameter("{name: ids, in: query, schema: {type: array, items: {type: string}}}"),
		"parameter from: only a string can be":    withParameter("{name: from, in: query, required: true, schema: {type: integer, format: int32}}"),
		"parameter depth: only a string can have": withParameter("{name: depth, in: query, schema: {type: integer, format: int32, default: 1}}"),
		"either: it must refer":                   withField("either: {oneOf: [{type: string}, {type: boolean}]}"),
		"day: it must refer":                      withField("day: {type: string, format: date}"),
		"counts: an inline object":                withField("counts: {type: object, additionalProperties: {type: boolean}}"),
		"grid: items must be":                     withField("grid: {type: array, items: {type: array, items: {type: string}}}"),
		"head: an optional object":                withField("head: {$ref: '#/components/schemas/ChainHead'}"),
		"spec: requests":                          withField("spec: {allOf: [{$ref: '#/components/schemas/CreateSignerSpec'}]}"),
		"remind: an optional boolean":             checkEdited(requestField, "        remind: {type: boolean}\n"+requestField),
		"listEnvelopes, response 200: it must be": checkEdited("application/json", "text/csv"),
		"listEnvelopes: it must have 2xx":         checkEdited("        '401':", "        '204': {description: None.}\n        '401':"),
		"envelope.voided: it has no row":          checkEdited("        - envelope.sent\n", "        - envelope.sent\n        - envelope.voided\n"),
		"witness is not in WebhookEventData":      checkEdited("required: [envelope, signer]", "required: [envelope, witness]"),
		`unknown field "optionals"`:               checkEdited("optional: [documents,", "optionals: [documents,"),
		"it requires sequence":                    checkEdited("required: [seq,", "required: [sequence,"),
		"skip: an optional boolean, or number":    checkEdited(requestField, "        skip: {type: integer, format: int32, minimum: 0}\n"+requestField),
		"flag: only a request's":                  withField("flag: {type: boolean, x-go-type-skip-optional-pointer: false}"),
		"due: only plain text":                    withField("due: {type: string, format: date-time, default: '2026-11-03T09:15:00Z'}"),
		"of named fields only":                    checkEdited("      required: [seq,", "      additionalProperties: true\n      required: [seq,"),
		"needs x-go-package: events":              checkEdited("schemas/WebhookEventRetention'", "schemas/EnvelopeRetention'"),
		"EnvelopeStatus: x-enum-varnames":         checkEdited("enum: [DRAFT,", "enum: [VOIDED, DRAFT,"),
		"previewUrl: a link or a token":           withField("previewUrl: {type: string}"),
		"first: a secret is hidden only":          withField("first: {allOf: [{$ref: '#/components/schemas/DocumentInfo'}]}"),
		"its items need x-go-list":                checkEdited("      x-go-list: Documents\n", ""),
		"a required part must be an object":       checkEdited("required: [envelope, signer]", "required: [envelope, documents]"),
	} {
		require.ErrorContains(t, err, want)
	}
}
