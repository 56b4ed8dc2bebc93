package events

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// ErrNotEvent means that a body is not a JSON object with an id and a type.
var ErrNotEvent = errors.New("events: not a JSON object with an id and a type")

// Parse decodes the body of a delivery. It does not verify it. The event's Raw is body
// itself, so pass a copy of a buffer that will be reused.
//
// The error is [ErrNotEvent], or a [*Malformed] that names the field when a known
// type has a required part that is broken or missing. An optional part that cannot be
// read is no error: see [Meta.Skipped].
func Parse(body []byte) (Event, error) {
	var wire WebhookEvent
	d := jsonx.NewDecoder(body)
	fault := wire.decode(d)
	skips, err := d.Finish()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotEvent, err)
	}
	if wire.ID == "" || wire.Type == "" {
		return nil, ErrNotEvent
	}
	meta := Meta{EventID: wire.ID, Type: wire.Type, APIVersion: wire.APIVersion, CreatedAt: wire.CreatedAt, Raw: body}
	if fault != nil && (!wire.Type.Known() || isProbe(body)) {
		return &Unknown{meta}, nil
	}

	// The type may come last in the body, so every part but the envelope was decoded as optional.
	for _, skip := range skips {
		k, path := kinds[wire.Type], strings.TrimPrefix(skip.Field, "data.")
		part, _, _ := strings.Cut(path, ".")
		switch {
		case slices.Contains(k.required, path): // the whole of a required part, such as data.signer
			fault = cmp.Or(fault, skip.Cause)
		case slices.Contains(k.required, part), slices.Contains(k.optional, part): // such as data.signer.signedAt, or data.retention
			meta.Skipped = append(meta.Skipped, skip.Field)
		}
	}
	if fault == nil {
		event, absent := wire.Data.event(meta)
		if event != nil {
			return event, nil
		}
		fault = jsonx.Missing("data." + absent)
	}
	return nil, &Malformed{meta, fault.Field, fault.Problem}
}

// A kind lists the members of data that an event type must have and may have.
type kind struct{ required, optional []string }

// isProbe reports whether an event that has a known type only tests the webhook, and so
// has no envelope. Under an unknown apiVersion the envelope may only have moved, so
// there a probe must have "data":{}.
func isProbe(body []byte) bool {
	var event struct {
		APIVersion any `json:"apiVersion"`
		Data       any `json:"data"`
	}
	_ = json.Unmarshal(body, &event) // the syntax is good, and a number out of range changes nothing here
	data, isObject := event.Data.(map[string]any)
	for name, part := range data {
		if strings.EqualFold(name, "envelope") && part != nil {
			return false
		}
	}
	return isObject && len(data) == 0 || event.APIVersion == nil || event.APIVersion == knownVersion
}
