package bbsigntest

import (
	"iter"
	"math"
	"net/http"
	"slices"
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
	// Header is what was sent, with the signature.
	Header http.Header
	// AnswerHeader and AnswerBody are what came back. A body over 1 KiB is cut, and
	// ends in an ellipsis.
	AnswerHeader http.Header
	AnswerBody   string
}

// Deliveries returns a copy of the history of the last 90 days, oldest first.
func (s *Subscription) Deliveries() []Delivery { return s.LastDeliveries(math.MaxInt) }

// LastDeliveries returns the last n entries of [Subscription.Deliveries].
func (s *Subscription) LastDeliveries(n int) []Delivery {
	deliveries := []Delivery{}
	for d := range s.NewestFirst() {
		if len(deliveries) >= n {
			break
		}
		deliveries = append(deliveries, d)
	}
	slices.Reverse(deliveries)
	return deliveries
}

// NewestFirst yields [Subscription.Deliveries] backwards, and copies only as many as are taken.
func (s *Subscription) NewestFirst() iter.Seq[Delivery] {
	return func(yield func(Delivery) bool) {
		for d := range s.inner.NewestFirst {
			delivery := Delivery{
				EventID: d.EventID, Type: d.Type, EnvelopeID: d.EnvelopeID, CreatedAt: d.CreatedAt,
				Body: d.Body, Status: DeliveryStatus(d.Status), NextAttempt: d.NextAttempt,
			}
			for _, a := range d.Attempts {
				delivery.Attempts = append(delivery.Attempts, Attempt(a))
			}
			if !yield(delivery) {
				return
			}
		}
	}
}

// Resend makes one more attempt at a delivery, with a fresh signature, and waits for the
// answer. If that is 2xx the delivery is done; if not, its retries go on as scheduled.
// It fails if the history has no such event.
func (s *Subscription) Resend(eventID string) (Attempt, error) {
	a, err := s.inner.Resend(eventID)
	return Attempt(a), named(err)
}
