package events

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Event is a pointer to one of this package's event types.
type Event interface{ Metadata() Meta }

// Meta is what every event has.
type Meta struct {
	// EventID is the same in every delivery of one event.
	EventID string
	Type    Type
	// APIVersion is the date of the contract that shaped the payload.
	APIVersion string
	// CreatedAt is when the event happened, not when it was delivered.
	CreatedAt time.Time
	// Raw is the exact bytes that were signed. Do not change them.
	Raw []byte
	// Skipped has the paths of optional parts that were broken or incomplete, such as
	// data.auditChainHead. Their fields are nil or empty; data.documents.1 is left out of its list.
	Skipped []string
}

// Metadata returns m, which makes a type that embeds Meta an [Event].
func (m Meta) Metadata() Meta { return m }

// EnvelopeOf returns the envelope that e concerns. An [*Unknown] or a [*Malformed] has none.
func EnvelopeOf(e Event) (WebhookEventEnvelope, bool) {
	if e, ok := e.(interface{ envelope() WebhookEventEnvelope }); ok {
		return e.envelope(), true
	}
	return WebhookEventEnvelope{}, false
}

// Types returns the event types that this version knows, sorted by name.
func Types() []Type {
	return slices.Sorted(maps.Keys(kinds))
}

// Known reports whether t has a Go type of its own in this version.
func (t Type) Known() bool {
	_, ok := kinds[t]
	return ok
}

// Unknown is an event of a type that this version does not know, or one with no
// envelope, such as a test event or a probe. Its data is in Raw.
type Unknown struct{ Meta }

// Malformed is an event of a known type whose required part is broken or missing.
// It is the error that [Parse] returns, and also an [Event], so that it can be kept
// until a later version can read it.
type Malformed struct {
	Meta
	// Field is the path of the part at fault, such as data.signer.email.
	Field string
	// Problem says what is wrong with it, such as "is missing".
	Problem string
}

func (m *Malformed) Error() string {
	return fmt.Sprintf("events: malformed %s event: %s %s", m.Type, m.Field, m.Problem)
}
