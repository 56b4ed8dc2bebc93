package page

import (
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const deliveriesPerPage = 25

// anyFailure is the status filter for deliveries that were ever refused or dropped.
const anyFailure = "FAILED"

type deliveryList struct {
	Rows     []delivery
	Types    []events.Type // that it can be filtered by
	Filtered bool
	OnlyTo   string // the URL of the subscription that the list is cut down to
	Pager    pager
}

type delivery struct {
	bbsigntest.Delivery
	To    *bbsigntest.Subscription
	Title string // the envelope's
	Stray bool   // shown only because the user is at it
}

func (d delivery) same(other delivery) bool {
	return d.To.ID() == other.To.ID() && d.EventID == other.EventID
}

func newestFirst(a, b delivery) int { return b.CreatedAt.Compare(a.CreatedAt) }

func (p *page) deliveries(q query) deliveryList {
	list := deliveryList{
		Types:    control.Types(),
		Filtered: q.Get("status")+q.Get("type")+q.Get("envelope")+q.Get("subscription") != "",
	}
	only := p.subscription(q.Get("subscription"))
	if only != nil {
		list.OnlyTo = only.URL()
	}
	passes, needed := p.deliveryFilter(q), (q.page("deliveries")+1)*deliveriesPerPage+1
	var found, kept []delivery
	for _, s := range p.srv.Subscriptions() {
		if only == nil || only.ID() == s.ID() {
			found = append(found, newest(s, needed, passes)...)
		}
		keep := q.kept("delivery-" + s.ID() + "-")
		kept = append(kept, newest(s, len(keep), func(d bbsigntest.Delivery) bool { return slices.Contains(keep, d.EventID) })...)
	}

	slices.SortStableFunc(found, newestFirst)
	rows, more := onPage(found, q.page("deliveries"), deliveriesPerPage)
	for _, d := range kept {
		if !slices.ContainsFunc(rows, d.same) {
			d.Stray = true
			rows = append(rows, d)
		}
	}
	slices.SortStableFunc(rows, newestFirst)
	for i, d := range rows {
		if e, err := p.srv.Envelope(d.EnvelopeID); err == nil { // a test or a probe has none
			rows[i].Title = e.Title
		}
	}
	list.Rows, list.Pager = rows, q.pager("deliveries", more)
	return list
}

// newest returns a subscription's latest n deliveries that pass.
func newest(s *bbsigntest.Subscription, n int, passes func(bbsigntest.Delivery) bool) (found []delivery) {
	for d := range s.NewestFirst() {
		if len(found) == n {
			break
		}
		if passes(d) {
			found = append(found, delivery{Delivery: d, To: s})
		}
	}
	return found
}

func (p *page) deliveryFilter(q query) func(bbsigntest.Delivery) bool {
	status, eventType, search := q.Get("status"), q.Get("type"), q.Get("envelope")
	envelopes := map[string]bool{}
	if search != "" {
		for _, id := range p.srv.Search(search) {
			envelopes[id] = true
		}
	}
	return func(d bbsigntest.Delivery) bool {
		return (status == "" || status == string(d.Status) || status == anyFailure && hasFailed(d)) &&
			(eventType == "" || eventType == string(d.Type)) &&
			(search == "" || envelopes[d.EnvelopeID])
	}
}

func hasFailed(d bbsigntest.Delivery) bool {
	return d.Status == bbsigntest.NotSent || slices.ContainsFunc(d.Attempts, func(a bbsigntest.Attempt) bool { return !accepted(a) })
}
