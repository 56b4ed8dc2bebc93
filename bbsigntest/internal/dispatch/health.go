package dispatch

import (
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// The types of the two events that are about no envelope.
const (
	TypeTest  events.Type = "webhook.test"
	TypeProbe events.Type = "webhook.probe"
)

const (
	exhaustedLimit = 3
	probeInterval  = 6 * time.Hour
)

// State is what a subscription is going through. A time that does not apply is zero.
type State struct {
	DisabledAt, NextProbe  time.Time
	Dropped                int
	OldSecret              string
	OldSecretEnds          time.Time
	WaitingSince           time.Time
	Duplicates, Reordering bool
}

// State returns what the subscription is going through.
func (s *Subscription) State() State {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	state := State{DisabledAt: s.disabledAt, NextProbe: s.nextProbe, Dropped: s.dropped, Duplicates: s.Duplicate, Reordering: s.Reorder}
	if s.rotating() {
		state.OldSecret, state.OldSecretEnds = s.oldSecret, s.oldSecretEnds
	}
	if len(s.waiting) > 0 {
		state.WaitingSince = s.waiting[0].At
	}
	return state
}

// Enable ends a disabled period.
func (s *Subscription) Enable() {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.enable()
}

// SendTest sends a test event and waits for the answer.
func (s *Subscription) SendTest() Attempt {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	return s.ping(TypeTest)
}

func (s *Subscription) enabled() bool { return s.nextProbe.IsZero() }

func (s *Subscription) enable() {
	s.disabledAt, s.nextProbe, s.exhausted, s.dropped = time.Time{}, time.Time{}, 0, 0
}

func (s *Subscription) countExhausted() {
	if s.exhausted++; s.exhausted >= exhaustedLimit && s.enabled() {
		s.disabledAt = s.d.clock.Now()
		s.scheduleProbe()
	}
}

func (s *Subscription) scheduleProbe() {
	due := s.d.clock.Now().Add(probeInterval)
	s.nextProbe = due
	stillDue := func() bool { return s.nextProbe.Equal(due) } // Enable may come before the probe, or during it
	s.d.at(due, func() {
		s.enqueue(func() {
			switch {
			case !stillDue():
			case s.ping(TypeProbe).OK():
				s.enable()
			case stillDue():
				s.scheduleProbe()
			}
		})
	})
}

// ping sends an event with no data, once.
func (s *Subscription) ping(t events.Type) Attempt {
	event := wire.NewEvent(t, s.d.clock.Now(), wire.WebhookEventData{})
	delivery := s.record(event, string(event.Body()))
	a := s.attempt(delivery)
	if !a.OK() {
		delivery.Status = Abandoned
	}
	return a
}
