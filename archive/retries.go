package archive

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

const firstDelay = time.Second

// longer returns the wait after one of this length, which is 0 before the first.
func longer(delay, longest time.Duration) time.Duration {
	return min(max(2*delay, firstDelay), longest)
}

// retries is the envelopes that Run will try again before the next Sync. Each has its own
// delay, so that one which always fails does not slow the retry of another. Losing them
// loses nothing, since the store's marks bring the next Sync back to the same envelopes.
type retries struct {
	mu      sync.Mutex
	runs    int // how many calls of Run are active
	longest time.Duration
	pending map[string]retry
	added   chan struct{}
}

type retry struct {
	closedAs events.EnvelopeStatus
	delay    time.Duration
	due      time.Time // zero while it is being tried
}

func newRetries() *retries {
	return &retries{pending: map[string]retry{}, added: make(chan struct{}, 1)}
}

func (r *retries) start(longest time.Duration) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs, r.longest = r.runs+1, longest
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs--
	}
}

func (r *retries) active() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.runs > 0
}

// note schedules a job that failed, and drops the retry of one that did not.
func (r *retries) note(j job, failed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch earlier := r.pending[j.id]; {
	case failed && r.runs > 0:
		delay := longer(earlier.delay, r.longest)
		r.pending[j.id] = retry{cmp.Or(j.closedAs, earlier.closedAs), delay, time.Now().Add(delay)}
		select {
		case r.added <- struct{}{}:
		default:
		}
	case !j.onlyIfOpen && !j.byHand: // a progress event stores nothing, and Save calls no callback
		delete(r.pending, j.id)
	}
}

// await returns the envelopes that are due, with what an event said of each, as soon as
// there are any. It returns nil when ctx ends.
func (r *retries) await(ctx context.Context) map[string]events.EnvelopeStatus {
	for ctx.Err() == nil {
		due, next := r.take()
		if len(due) > 0 {
			return due
		}
		select {
		case <-time.After(next):
		case <-r.added:
		case <-ctx.Done():
		}
	}
	return nil
}

// take also takes those that are nearly due, so that envelopes which failed together are
// tried together. It returns the time until the next is due.
func (r *retries) take() (due map[string]events.EnvelopeStatus, next time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	due, next = map[string]events.EnvelopeStatus{}, r.longest
	for id, p := range r.pending {
		switch wait := time.Until(p.due); {
		case p.due.IsZero():
		case wait <= p.delay/4:
			due[id], p.due = p.closedAs, time.Time{}
			r.pending[id] = p
		default:
			next = min(next, wait)
		}
	}
	return due, next
}
