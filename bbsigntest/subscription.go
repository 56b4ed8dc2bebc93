package bbsigntest

import (
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/dispatch"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Subscription is a webhook endpoint registered with a [Server]. It is safe for
// concurrent use.
//
// Its deliveries go out one at a time, in the order of their events. A failed one is
// retried after 1 minute, 5 minutes, 30 minutes, 2 hours and 12 hours. Three in a
// row that exhaust their retries disable the subscription, until it accepts one of
// the probes that follow every 6 hours.
type Subscription struct{ inner *dispatch.Subscription }

// ErrHostNotAllowed is in the error of [Server.TrySubscribe] for a host that is neither
// loopback nor named in [WithAllowedHosts].
var ErrHostNotAllowed = dispatch.ErrHostNotAllowed

// A SubscribeOption changes a default of [Server.Subscribe].
type SubscribeOption func(*subscribeConfig)

type subscribeConfig struct{ dispatch.Settings }

// WithSecret sets the signing secret, so that a handler can be built before its URL
// is known. The default is random.
func WithSecret(secret string) SubscribeOption {
	return func(c *subscribeConfig) { c.Secret = secret }
}

// WithTypes chooses the event types. The default is all of them.
func WithTypes(types ...events.Type) SubscribeOption {
	return func(c *subscribeConfig) { c.Types = slices.Clone(types) }
}

// WithDuplicates is a fault: each event is sent once more after it was accepted.
func WithDuplicates() SubscribeOption {
	return func(c *subscribeConfig) { c.Duplicate = true }
}

// WithReordering is a fault: events are held until the next [Server.Settle] or
// [Server.Advance], and then sent newest first.
func WithReordering() SubscribeOption {
	return func(c *subscribeConfig) { c.Reorder = true }
}

// Subscribe has events from now on delivered to url. It panics where
// [Server.TrySubscribe] returns an error.
func (s *Server) Subscribe(url string, opts ...SubscribeOption) *Subscription {
	return must(s.TrySubscribe(url, opts...))
}

// TrySubscribe has events from now on delivered to url. It fails if an option is
// wrong, if there are 20 subscriptions already, or if the URL's host is neither
// loopback nor named in [WithAllowedHosts].
func (s *Server) TrySubscribe(url string, opts ...SubscribeOption) (*Subscription, error) {
	cfg := subscribeConfig{dispatch.Settings{URL: url, Types: events.Types(), Secret: dispatch.NewSecret()}}
	for _, opt := range opts {
		opt(&cfg)
	}
	inner, err := s.state().dispatcher.Subscribe(cfg.Settings)
	if err != nil {
		return nil, named(err)
	}
	return &Subscription{inner}, nil
}

// Subscriptions returns the subscriptions, oldest first.
func (s *Server) Subscriptions() []*Subscription {
	var all []*Subscription
	for _, inner := range s.state().dispatcher.Subscriptions() {
		all = append(all, &Subscription{inner})
	}
	return all
}

// ID returns the UUID by which the log names the subscription.
func (s *Subscription) ID() string { return s.inner.ID }

// URL returns the endpoint.
func (s *Subscription) URL() string { return s.inner.URL }

// Types returns the event types that it receives.
func (s *Subscription) Types() []events.Type { return slices.Clone(s.inner.Types) }

// Secret returns the current signing secret.
func (s *Subscription) Secret() string { return s.inner.Secrets()[0] }

// Rotate replaces the secret and returns the new one. For 24 hours each attempt is
// signed with both, the new one first.
func (s *Subscription) Rotate() string { return s.inner.Rotate() }

// SendTest sends an event of [TypeTest] once, even if the subscription is disabled,
// and waits for the answer.
func (s *Subscription) SendTest() Attempt { return Attempt(s.inner.SendTest()) }

// Enabled reports whether events are being sent, rather than recorded as [NotSent].
func (s *Subscription) Enabled() bool { return s.State().DisabledAt.IsZero() }

// SubscriptionState is what a [Subscription] is going through. Its times are by
// [Server.Now], and are zero where they do not apply.
type SubscriptionState struct {
	// DisabledAt and NextProbe are set while it is disabled.
	DisabledAt, NextProbe time.Time
	// Dropped counts the events that have not been sent since DisabledAt.
	Dropped int
	// OldSecret also signs during a rotation, until OldSecretEnds.
	OldSecret     string
	OldSecretEnds time.Time
	// WaitingSince is when the attempt began that the endpoint has yet to answer.
	WaitingSince time.Time
	// Duplicates and Reordering tell of [WithDuplicates] and [WithReordering].
	Duplicates, Reordering bool
}

// State returns what the subscription is going through.
func (s *Subscription) State() SubscriptionState { return SubscriptionState(s.inner.State()) }

// Enable ends a disabled period without waiting for a probe. The events of that
// period stay unsent.
func (s *Subscription) Enable() { s.inner.Enable() }

// Remove deletes the subscription and drops its retries.
func (s *Subscription) Remove() { s.inner.Remove() }
