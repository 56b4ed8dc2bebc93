package events

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// ErrNotEvent means that a body is not a JSON object with an id and a type.
var ErrNotEvent = errors.New("events: not a JSON object with an id and a type")

// Parse decodes the body of a delivery. It does not verify it, and it keeps no
// reference to body.
//
// The error is [ErrNotEvent], or a [*Malformed] that names the field when a known
// type has a broken or missing part.
func Parse(body []byte) (Event, error) {
	var wire WebhookEvent
	if jsonx.Unmarshal(body, &wire) == nil && wire.ID != "" {
		if k, ok := kinds[wire.Type]; ok && len(blankFields(&wire, k)) == 0 {
			return k.build(wire.meta(body), &wire.Data), nil
		}
	}
	return parseInSteps(body)
}

func (w *WebhookEvent) meta(body []byte) Meta {
	return Meta{w.ID, w.Type, w.APIVersion, w.CreatedAt, bytes.Clone(body)}
}

// outline is an event with only its id and type decoded.
type outline struct {
	ID         string         `json:"id"`
	Type       Type           `json:"type"`
	APIVersion jsontext.Value `json:"apiVersion,omitzero"`
	CreatedAt  jsontext.Value `json:"createdAt,omitzero"`
	Data       jsontext.Value `json:"data"`
}

// parseInSteps settles what one pass could not. It learns the type first, so that
// only the parts which belong to that type can be at fault.
func parseInSteps(body []byte) (Event, error) {
	var o outline
	if err := jsonx.Unmarshal(body, &o); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotEvent, err)
	}
	if o.ID == "" || o.Type == "" {
		return nil, ErrNotEvent
	}
	wire := WebhookEvent{ID: o.ID, Type: o.Type, APIVersion: orZero[string](o.APIVersion), CreatedAt: orZero[time.Time](o.CreatedAt)}
	meta := wire.meta(body)

	k := kinds[o.Type]
	parts := orZero[map[string]jsontext.Value](o.Data)
	hasEnvelope := false
	maps.DeleteFunc(parts, func(name string, value jsontext.Value) bool {
		keep := value.Kind() != 'n' && slices.ContainsFunc(k.parts, func(part string) bool { return strings.EqualFold(part, name) })
		hasEnvelope = hasEnvelope || keep && strings.EqualFold(name, "envelope")
		return !keep
	})
	if !hasEnvelope {
		return &Unknown{meta}, nil
	}

	if err := decodeParts(o, parts, k, &wire); err != nil {
		bad := &Malformed{Meta: meta, Field: "data", Problem: "cannot be read"}
		if cause, ok := errors.AsType[*jsonx.Error](err); ok {
			bad.Field, bad.Problem = cause.Field, cause.Problem
		}
		return nil, bad
	}
	return k.build(meta, &wire.Data), nil
}

// decodeParts decodes the event that o would be if parts were all of its data.
func decodeParts(o outline, parts map[string]jsontext.Value, k kind, wire *WebhookEvent) error {
	var err error
	if o.Data, err = json.Marshal(parts, jsonx.Tolerant, json.Deterministic(true)); err != nil {
		return err
	}
	pruned, err := json.Marshal(o, jsonx.Tolerant)
	if err != nil {
		return err
	}
	if err := jsonx.Unmarshal(pruned, wire); err != nil {
		return err
	}
	return requirePresent(blankFields(wire, k), pruned)
}

// orZero decodes a value that an [Unknown] event can do without.
func orZero[T string | time.Time | map[string]jsontext.Value](raw jsontext.Value) T {
	var value, zero T
	if jsonx.Unmarshal(raw, &value) != nil {
		return zero
	}
	return value
}
