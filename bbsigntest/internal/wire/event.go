package wire

import (
	"time"

	"github.com/google/uuid"
)

// APIVersion is the date of the contract.
const APIVersion = "2026-08-09"

// NewEvent returns an event with a fresh id.
func NewEvent(t Type, at time.Time, data WebhookEventData) WebhookEvent {
	return WebhookEvent{ID: uuid.NewString(), Type: t, APIVersion: APIVersion, CreatedAt: at, Data: data}
}

// Body returns the bytes of a delivery. An event about no envelope has empty data.
func (e WebhookEvent) Body() []byte {
	if e.Data.Envelope.ID != "" {
		return Encode(e)
	}
	return Encode(struct {
		WebhookEvent
		Data struct{} `json:"data"`
	}{WebhookEvent: e})
}
