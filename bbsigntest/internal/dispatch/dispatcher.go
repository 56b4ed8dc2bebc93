// Package dispatch delivers events to subscriptions by bb-sign's rules.
package dispatch

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/clock"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// A Dispatcher and its subscriptions are safe for concurrent use.
type Dispatcher struct {
	clock  *clock.Clock
	sender *Sender
	logger *slog.Logger
	ctx    context.Context // ends with Close
	cancel context.CancelFunc

	mu            sync.Mutex // guards the subscriptions too; never held during an attempt
	subscriptions []*Subscription
	workers       int
	idle          *sync.Cond // signals that workers fell to zero
}

// New returns a dispatcher that logs each attempt.
func New(c *clock.Clock, sender *Sender, logger *slog.Logger) *Dispatcher {
	d := &Dispatcher{clock: c, sender: sender, logger: logger}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.idle = sync.NewCond(&d.mu)
	return d
}

// Publish queues an event for the subscriptions that chose its type. It does not wait.
func (d *Dispatcher) Publish(t wire.Type, build func() wire.WebhookEvent) {
	d.mu.Lock()
	defer d.mu.Unlock()
	event := sync.OnceValue(build)
	body := sync.OnceValue(func() string { return string(event().Body()) })
	for _, s := range d.subscriptions {
		if slices.Contains(s.Types, t) {
			s.accept(s.record(event(), body()))
		}
	}
}

// Settle returns when no attempt is due or under way.
func (d *Dispatcher) Settle() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for {
		for _, s := range d.subscriptions {
			s.release()
		}
		if d.workers == 0 {
			return
		}
		d.idle.Wait()
	}
}

// NextRetry returns the time of the earliest retry or probe, if there is one.
func (d *Dispatcher) NextRetry() (next time.Time, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	consider := func(t time.Time) {
		if !t.IsZero() && (!ok || t.Before(next)) {
			next, ok = t, true
		}
	}
	for _, s := range d.subscriptions {
		consider(s.nextProbe)
		for _, delivery := range s.history {
			consider(delivery.NextAttempt)
		}
	}
	return next, ok
}

// Close breaks off the attempts under way and drops the others.
func (d *Dispatcher) Close() {
	d.cancel()
	d.Settle()
	d.sender.client.CloseIdleConnections()
}

// at runs f at the given time, with the lock held.
func (d *Dispatcher) at(due time.Time, f func()) {
	d.clock.At(due, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		f()
	})
}
