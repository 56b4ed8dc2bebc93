package events

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// ErrNotEvent means that a body is not a JSON object with an id and a type.
var ErrNotEvent = errors.New("events: not a JSON object with an id and a type")

// Parse decodes the body of a delivery. It does not verify it. The event's Raw is body
// itself, so pass a copy of a buffer that will be reused.
//
// The error is [ErrNotEvent], or a [*Malformed] that names the field when a known
// type has a broken or missing part.
func Parse(body []byte) (Event, error) {
	if event := parseInOnePass(body); event != nil {
		return event, nil
	}
	return parseInSteps(body)
}

// scratch is memory to decode into, which saves allocating what an event only copies from.
type scratch struct {
	wire      WebhookEvent
	signer    WebhookEventSigner
	documents []WebhookEventDocument
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// parseInOnePass returns nil unless body is a known event with nothing blank.
func parseInOnePass(body []byte) Event {
	s, _ := scratches.Get().(*scratch)
	defer scratches.Put(s)
	*s = scratch{documents: s.documents}
	wire, data := &s.wire, &s.wire.Data
	data.Signer, data.Documents = &s.signer, s.documents

	if jsonx.Unmarshal(body, wire) != nil || wire.ID == "" {
		return nil
	}
	k, known := kinds[wire.Type]
	if !known || len(blankFields(wire, k)) > 0 {
		return nil
	}
	s.documents, data.Documents = data.Documents[:0], append([]WebhookEventDocument(nil), data.Documents...)
	return k.build(wire.meta(body), data)
}

func (w *WebhookEvent) meta(body []byte) Meta {
	return Meta{w.ID, w.Type, w.APIVersion, w.CreatedAt, body}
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
