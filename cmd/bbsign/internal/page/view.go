package page

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	envelopesPerPage  = 10
	deliveriesPerPage = 25
)

// A query is the part of the lists that the address asks for.
type query struct {
	Search                     string
	EnvelopePage, DeliveryPage int
}

func parseQuery(values url.Values) query {
	number := func(name string) int {
		n, _ := strconv.ParseUint(values.Get(name), 10, 20)
		return int(n)
	}
	return query{strings.TrimSpace(values.Get("q")), number("envelopes"), number("deliveries")}
}

func (q query) link() string {
	return "?" + url.Values{"q": {q.Search}, "envelopes": {strconv.Itoa(q.EnvelopePage)}, "deliveries": {strconv.Itoa(q.DeliveryPage)}}.Encode()
}

// A pager links to a list's neighbouring pages, where there are any.
type pager struct{ Newer, Older string }

func newPager(number int, more bool, link func(number int) string) (p pager) {
	if number > 0 {
		p.Newer = link(number - 1)
	}
	if more {
		p.Older = link(number + 1)
	}
	return p
}

// A view is everything that the page shows.
type view struct {
	query
	API                          string
	Ahead                        time.Duration // of the wall clock
	NextRetry                    time.Time
	Types                        []events.Type
	Envelopes                    *client.EnvelopePage
	Subscriptions                []subscription
	Deliveries                   []delivery
	EnvelopePager, DeliveryPager pager
}

type subscription struct {
	ID, URL, Secret string
	Types           []events.Type // none for all of them
	Enabled         bool
}

type delivery struct {
	bbsigntest.Delivery
	To subscription
}

func (p *page) view(ctx context.Context, q query) (*view, error) {
	envelopes, err := p.api.ListEnvelopes(ctx, client.ListEnvelopesParams{Title: q.Search, Page: int32(q.EnvelopePage), Size: envelopesPerPage})
	if err != nil {
		return nil, err
	}
	v := &view{query: q, API: p.srv.URL, Ahead: time.Until(p.srv.Now()).Round(time.Minute), Types: events.Types(), Envelopes: envelopes}
	v.NextRetry, _ = p.srv.NextRetry()
	v.EnvelopePager = newPager(q.EnvelopePage, q.EnvelopePage+1 < int(envelopes.TotalPages), func(n int) string { return query{q.Search, n, q.DeliveryPage}.link() })

	first, end := q.DeliveryPage*deliveriesPerPage, (q.DeliveryPage+1)*deliveriesPerPage
	var history []delivery
	for _, s := range p.srv.Subscriptions() {
		to := p.describe(s)
		v.Subscriptions = append(v.Subscriptions, to)
		for _, d := range slices.Backward(s.LastDeliveries(end + 1)) {
			history = append(history, delivery{d, to})
		}
	}
	slices.SortStableFunc(history, func(a, b delivery) int { return b.CreatedAt.Compare(a.CreatedAt) })
	v.Deliveries = history[min(first, len(history)):min(end, len(history))]
	v.DeliveryPager = newPager(q.DeliveryPage, len(history) > end, func(n int) string { return query{q.Search, q.EnvelopePage, n}.link() })
	return v, nil
}

func (p *page) describe(s *bbsigntest.Subscription) subscription {
	shown := subscription{ID: s.ID(), URL: s.URL(), Secret: s.Secret(), Enabled: s.Enabled()}
	if p.secret.Hidden && shown.Secret == p.secret.Value {
		shown.Secret = ""
	}
	if types := s.Types(); len(types) < len(events.Types()) {
		shown.Types = types
	}
	return shown
}
