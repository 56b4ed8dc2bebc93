package bbsigntest

import (
	"math"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/dispatch"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// The types of the two events with no envelope, which a handler sees as
// [events.Unknown]. bb-sign does not publish what it calls them.
const (
	TypeTest  events.Type = dispatch.TypeTest
	TypeProbe events.Type = dispatch.TypeProbe
)

// DeliveryStatus is how far a [Delivery] has come.
type DeliveryStatus string

// The statuses of a [Delivery].
const (
	Pending   = DeliveryStatus(dispatch.Pending)   // no attempt has ended yet
	Delivered = DeliveryStatus(dispatch.Delivered) // the endpoint answered 2xx
	Retrying  = DeliveryStatus(dispatch.Retrying)  // an attempt failed, and another will follow
	Abandoned = DeliveryStatus(dispatch.Abandoned) // every attempt failed
	NotSent   = DeliveryStatus(dispatch.NotSent)   // the subscription was disabled
)

// A Delivery is an entry in a subscription's history: one event and its attempts.
type Delivery struct {
	EventID string
	Type    events.Type
	// EnvelopeID is empty for a test event or a probe.
	EnvelopeID string
	CreatedAt  time.Time
	// Body is the exact bytes of every attempt.
	Body     string
	Status   DeliveryStatus
	Attempts []Attempt
	// NextAttempt is zero unless a retry is scheduled.
	NextAttempt time.Time
}

// An Attempt is one request of a [Delivery].
type Attempt struct {
	// At is when it began, by [Server.Now].
	At       time.Time
	Duration time.Duration
	// StatusCode is the endpoint's answer. If there was none it is zero, and Err says why.
	StatusCode int
	Err        error
}

// Deliveries returns a copy of the history of the last 90 days, oldest first.
func (s *Subscription) Deliveries() []Delivery { return s.LastDeliveries(math.MaxInt) }

// LastDeliveries returns the last n entries of [Subscription.Deliveries].
func (s *Subscription) LastDeliveries(n int) []Delivery {
	history := s.inner.History(n)
	deliveries := make([]Delivery, len(history))
	for i, d := range history {
		deliveries[i] = Delivery{
			EventID: d.EventID, Type: d.Type, EnvelopeID: d.EnvelopeID, CreatedAt: d.CreatedAt,
			Body: d.Body, Status: DeliveryStatus(d.Status), NextAttempt: d.NextAttempt,
		}
		for _, a := range d.Attempts {
			deliveries[i].Attempts = append(deliveries[i].Attempts, Attempt(a))
		}
	}
	return deliveries
}
