package dispatch

import (
	"fmt"
	"slices"
	"time"
)

var retryWaits = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 12 * time.Hour}

// accept decides what becomes of a new delivery.
func (s *Subscription) accept(delivery *Delivery) {
	switch {
	case !s.enabled():
		delivery.Status = NotSent
		s.dropped++
	case s.Reorder:
		s.held = append(s.held, delivery)
	default:
		s.enqueue(func() { s.deliver(delivery) })
	}
}

// release queues the deliveries that were held for reordering.
func (s *Subscription) release() {
	for _, delivery := range slices.Backward(s.held) {
		s.enqueue(func() { s.deliver(delivery) })
	}
	s.held = nil
}

// enqueue has job run after those before it, with the lock held.
func (s *Subscription) enqueue(job func()) {
	s.queue = append(s.queue, job)
	if !s.working {
		s.working = true
		s.d.workers++
		go s.work()
	}
}

func (s *Subscription) work() {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	for len(s.queue) > 0 && !s.removed && s.d.ctx.Err() == nil {
		job := s.queue[0]
		s.queue = s.queue[1:]
		job()
	}
	s.queue, s.working = nil, false
	if s.d.workers--; s.d.workers == 0 {
		s.d.idle.Broadcast()
	}
}

// deliver makes one attempt, and schedules the next if it fails.
func (s *Subscription) deliver(delivery *Delivery) {
	if delivery.Status == Delivered { // by Resend
		return
	}
	delivery.NextAttempt = time.Time{}
	s.attempt(delivery)
	switch {
	case delivery.Status == Delivered:
		s.exhausted = 0
		if s.Duplicate {
			s.attempt(delivery)
		}
	case delivery.retries == len(retryWaits):
		delivery.Status = Abandoned
		s.countExhausted()
	default:
		delivery.Status = Retrying
		delivery.NextAttempt = s.d.clock.Now().Add(retryWaits[delivery.retries])
		delivery.retries++
		s.d.at(delivery.NextAttempt, func() {
			s.enqueue(func() { s.deliver(delivery) })
		})
	}
}

// Resend makes an attempt outside a delivery's schedule, and waits for the answer.
func (s *Subscription) Resend(eventID string) (Attempt, error) {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	i := slices.IndexFunc(s.history, func(d *Delivery) bool { return d.EventID == eventID })
	if i < 0 {
		return Attempt{}, fmt.Errorf("the subscription has had no event %q", eventID)
	}
	return s.attempt(s.history[i]), nil
}

// attempt sends a delivery and records the outcome. It lets go of the lock
// meanwhile, because the endpoint may call back.
func (s *Subscription) attempt(delivery *Delivery) Attempt {
	number := len(delivery.Attempts) + 1
	a := &Attempt{At: s.d.clock.Now()}
	s.waiting = append(s.waiting, a)
	s.d.mu.Unlock()
	began := time.Now()
	a.Err = s.d.sender.post(s.d.ctx, s.URL, delivery, s.Secrets(), a)
	a.Duration = time.Since(began)
	s.log(delivery, number, *a)
	s.d.mu.Lock()

	s.waiting = slices.DeleteFunc(s.waiting, func(other *Attempt) bool { return other == a })
	delivery.Attempts = append(delivery.Attempts, *a)
	if a.OK() {
		delivery.Status, delivery.NextAttempt = Delivered, time.Time{}
	}
	return *a
}

func (s *Subscription) log(delivery *Delivery, number int, a Attempt) {
	logger := s.d.logger.With("type", delivery.Type, "event", delivery.EventID, "subscription", s.ID, "attempt", number)
	switch {
	case a.OK():
		logger.Info("delivered", "status", a.StatusCode, "duration", a.Duration)
	case a.Err != nil:
		logger.Warn("unreachable", "error", a.Err)
	default:
		logger.Warn("rejected", "status", a.StatusCode, "duration", a.Duration)
	}
}
