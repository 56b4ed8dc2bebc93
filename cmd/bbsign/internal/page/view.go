package page

import (
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const envelopesPerPage = 10

// A view is everything that the page shows.
type view struct {
	Query         query
	API           string
	Now           time.Time
	Ahead         time.Duration // of the wall clock
	Next          *upcoming
	Envelopes     envelopeList
	Subscriptions []subscription
	Deliveries    deliveryList

	// These are the choices in the forms.
	Types      []events.Type
	Statuses   []bbsigntest.DeliveryStatus
	Operations []string
}

func (p *page) view(q query) view {
	v := view{
		Query: q, API: p.settings.API, Now: p.srv.Now(), Ahead: time.Until(p.srv.Now()).Round(time.Minute), Next: p.upcoming(),
		Types:    events.Types(),
		Statuses: control.Statuses, Operations: control.Operations(),
		Envelopes: p.envelopes(q), Deliveries: p.deliveries(q),
	}
	for _, s := range p.srv.Subscriptions() {
		v.Subscriptions = append(v.Subscriptions, p.describe(s, q))
	}
	return v
}

// An upcoming is the next attempt that waits for its time.
type upcoming struct {
	Kind string // "retry" or "probe"
	In   time.Duration
}

func (p *page) upcoming() *upcoming {
	at, ok := p.srv.NextRetry()
	if !ok {
		return nil
	}
	next := &upcoming{"retry", max(at.Sub(p.srv.Now()), 0)}
	if slices.ContainsFunc(p.srv.Subscriptions(), func(s *bbsigntest.Subscription) bool { return s.State().NextProbe.Equal(at) }) {
		next.Kind = "probe"
	}
	return next
}

type envelopeList struct {
	Total int
	Cards []envelope
	Pager pager
}

type envelope struct {
	*client.Envelope
	bbsigntest.EnvelopeState
	Overdue        bool
	DeliveriesLink string
	Stray          bool // shown only because the user is at it
}

func (p *page) envelopes(q query) envelopeList {
	found := p.srv.Search(q.Get("q"))
	listed, more := onPage(found, q.page("envelopes"), envelopesPerPage)
	strays := slices.DeleteFunc(q.kept("envelope-"), func(id string) bool { return slices.Contains(listed, id) })
	list := envelopeList{Total: len(found), Pager: q.pager("envelopes", more)}
	for i, id := range slices.Concat(listed, strays) {
		e, gone := p.srv.Envelope(id)
		state, goneSince := p.srv.EnvelopeState(id)
		if gone == nil && goneSince == nil { // a reset may have removed it
			list.Cards = append(list.Cards, envelope{e, state, p.overdue(e), q.deliveriesOf("envelope", id), i >= len(listed)})
		}
	}
	slices.SortFunc(list.Cards, func(a, b envelope) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list
}

// overdue reports whether e is past its expiry, and yet not EXPIRED.
func (p *page) overdue(e *client.Envelope) bool {
	return !e.Status.Final() && e.ExpiresAt != nil && !p.srv.Now().Before(*e.ExpiresAt)
}

type subscription struct {
	ID, URL, Secret        string
	Types                  []events.Type // none for all of them
	DeliveriesLink         string
	Duplicates, Reordering bool

	DisabledAt, NextProbe, OldSecretEnds time.Time
	Dropped                              int
	LastOutcome                          string        // while disabled
	Awaited                              bool          // whether its answer is slow, or holds up a move of the time
	Waited                               time.Duration // for an answer so far, in whole seconds
}

func (p *page) describe(s *bbsigntest.Subscription, q query) subscription {
	state := s.State()
	shown := subscription{
		ID: s.ID(), URL: s.URL(), Secret: s.Secret(), DeliveriesLink: q.deliveriesOf("subscription", s.ID()),
		DisabledAt: state.DisabledAt, NextProbe: state.NextProbe, OldSecretEnds: state.OldSecretEnds, Dropped: state.Dropped,
		Duplicates: state.Duplicates, Reordering: state.Reordering,
	}
	if p.settings.HideSecret && shown.Secret == p.settings.Secret {
		shown.Secret = ""
	}
	if types := s.Types(); len(types) < len(events.Types()) {
		shown.Types = types
	}
	if !state.WaitingSince.IsZero() {
		shown.Waited = p.srv.Now().Sub(state.WaitingSince).Truncate(time.Second)
		shown.Awaited = shown.Waited > 0 || p.moving.Load() > 0
	}
	if !state.DisabledAt.IsZero() {
		shown.LastOutcome = lastFailure(s)
	}
	return shown
}

// lastFailure returns how the newest abandoned delivery ended.
func lastFailure(s *bbsigntest.Subscription) string {
	for d := range s.NewestFirst() {
		if d.Status == bbsigntest.Abandoned {
			return outcome(d.Attempts[len(d.Attempts)-1])
		}
	}
	return ""
}

func (p *page) subscription(id string) *bbsigntest.Subscription {
	for _, s := range p.srv.Subscriptions() {
		if s.ID() == id {
			return s
		}
	}
	return nil
}
