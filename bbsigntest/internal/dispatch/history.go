package dispatch

import (
	"net/http"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const historyLife = 90 * 24 * time.Hour

// Status is how far a delivery has come.
type Status string

// The statuses of a delivery.
const (
	Pending   Status = "PENDING"
	Delivered Status = "DELIVERED"
	Retrying  Status = "RETRYING"
	Abandoned Status = "ABANDONED"
	NotSent   Status = "NOT_SENT"
)

// A Delivery is one event on its way to one subscription.
type Delivery struct {
	EventID     string
	Type        events.Type
	EnvelopeID  string
	CreatedAt   time.Time
	Body        string
	Status      Status
	Attempts    []Attempt
	NextAttempt time.Time
	retries     int // scheduled so far
}

// An Attempt is one request of a delivery.
type Attempt struct {
	At           time.Time
	Duration     time.Duration
	StatusCode   int
	Err          error
	Header       http.Header
	AnswerHeader http.Header
	AnswerBody   string
}

// OK reports whether the endpoint accepted the delivery.
func (a Attempt) OK() bool { return a.StatusCode/100 == 2 }

// NewestFirst yields copies of the deliveries. They share their attempts, which never change.
func (s *Subscription) NewestFirst(yield func(Delivery) bool) {
	s.d.mu.Lock()
	s.forgetOld()
	history := s.history // it only grows at its end, so this part can be read with no lock
	s.d.mu.Unlock()
	for _, delivery := range slices.Backward(history) {
		s.d.mu.Lock()
		copied := *delivery
		s.d.mu.Unlock()
		if !yield(copied) {
			return
		}
	}
}

func (s *Subscription) record(event wire.WebhookEvent, body string) *Delivery {
	s.forgetOld()
	delivery := &Delivery{
		EventID: event.ID, Type: event.Type, EnvelopeID: event.Data.Envelope.ID,
		CreatedAt: event.CreatedAt, Body: body, Status: Pending,
	}
	s.history = append(s.history, delivery)
	return delivery
}

func (s *Subscription) forgetOld() {
	oldest := s.d.clock.Now().Add(-historyLife)
	for len(s.history) > 0 && s.history[0].CreatedAt.Before(oldest) {
		s.history = s.history[1:]
	}
}
