package bbsigntest

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An EventOption changes a default of [NewEvent].
type EventOption func(*eventConfig)

type eventConfig struct {
	id     string
	sample Sample
	edits  []func(*events.WebhookEventData)
}

// WithEventID sets the event's id. The default is a random UUID.
func WithEventID(id string) EventOption {
	return func(c *eventConfig) { c.id = id }
}

// WithSample sets the envelope that the event is about. The default is the zero
// [Sample]. Its Draft field is ignored.
func WithSample(sample Sample) EventOption {
	return func(c *eventConfig) { c.sample = sample }
}

// WithData lets edit change any part of the event's data.
func WithData(edit func(*events.WebhookEventData)) EventOption {
	return func(c *eventConfig) { c.edits = append(c.edits, edit) }
}

// NewEvent returns an event of the given type as a callback would get it, with the
// body in its Raw field. It needs no [Server]. It panics on a [Sample] that bb-sign
// would refuse.
//
// A type that this version does not know gives an [events.Unknown] with empty data,
// and data from which [WithData] removed a required part gives an [events.Malformed].
func NewEvent(t events.Type, opts ...EventOption) events.Event {
	var cfg eventConfig
	for _, opt := range opts {
		opt(&cfg)
	}
	event, err := cfg.build(t)
	return must(event, named(err))
}

func (c eventConfig) build(t events.Type) (events.Event, error) {
	raised := wire.NewEvent(t, time.Now().UTC(), wire.WebhookEventData{})
	var err error
	if t.Known() {
		if raised, err = enact(t, c.sample); err != nil {
			return nil, err
		}
	}
	raised.ID = cmp.Or(c.id, raised.ID)
	if raised.Data, err = c.edit(raised.Data); err != nil {
		return nil, err
	}
	event, err := events.Parse(raised.Body())
	if malformed, ok := errors.AsType[*events.Malformed](err); ok {
		return malformed, nil
	}
	return event, err
}

// edit applies the edits, which work on the public model of the data.
func (c eventConfig) edit(data wire.WebhookEventData) (edited wire.WebhookEventData, err error) {
	var public events.WebhookEventData
	if err := json.Unmarshal(wire.Encode(data), &public); err != nil {
		return edited, err
	}
	for _, edit := range c.edits {
		edit(&public)
	}
	err = json.Unmarshal(wire.Encode(public), &edited)
	return edited, err
}
