// Package contract holds the API contract that this version was generated from.
package contract

import _ "embed"

// JSON is openapi/bb-sign.yaml as compact JSON.
//
//go:embed contract.gen.json
var JSON string
