package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"
)

// ErrListUnstable means that [Client.AllEnvelopes] stopped because it could not
// prove that going on would skip nothing.
var ErrListUnstable = errors.New("the list cannot be read without skipping envelopes")

// AllEnvelopes yields the envelopes that match params, newest first, fetching pages
// as it needs them. params.Page is ignored and params.Size is only a hint. FromDate and
// ToDate are inclusive bounds on CreatedAt, however bb-sign reads them.
//
// Every envelope that matches throughout is yielded exactly once, also beyond the
// 10,000 that bb-sign counts, and while envelopes are created or leave the filter.
// One that starts to match meanwhile may be yielded too, out of order.
//
// Errors come last. Envelopes that cannot be read follow all the others, each as an
// [*UnreadableError] and an Envelope that has only its ID. Any other error means that the
// list is incomplete.
func (c *Client) AllEnvelopes(ctx context.Context, params ListEnvelopesParams) iter.Seq2[Envelope, error] {
	return func(yield func(Envelope, error) bool) {
		var unreadable []*UnreadableError
		from, to := params.bounds()
		within := func(created time.Time) bool { return !created.Before(from) && !created.After(to) }
		for page, err := range c.pagesBetween(ctx, params, from, to) {
			if err != nil {
				yield(Envelope{}, err)
				return
			}
			for _, e := range page.Content {
				if within(e.CreatedAt) && !yield(e, nil) {
					return
				}
			}
			unreadable = append(unreadable, page.Unreadable...)
		}
		for _, fault := range unreadable {
			wanted := fault.Partial.CreatedAt.IsZero() || within(fault.Partial.CreatedAt)
			if wanted && !yield(Envelope{ID: fault.ID}, failed("AllEnvelopes", fault)) {
				return
			}
		}
	}
}

// endOfTime is later than any envelope.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// bounds drops fractions of a second from FromDate, since bb-sign may not show any.
func (p ListEnvelopesParams) bounds() (from, to time.Time) {
	return cmp.Or(p.FromDate, &time.Time{}).Truncate(time.Second), *cmp.Or(p.ToDate, &endOfTime)
}

// pagesBetween yields pages that cover the times from and to, with no envelope twice.
func (c *Client) pagesBetween(ctx context.Context, params ListEnvelopesParams, from, to time.Time) iter.Seq2[*EnvelopePage, error] {
	return func(yield func(*EnvelopePage, error) bool) {
		params.FromDate = nil // the loop stops there by itself
		cur := cursor{pager: pager{c, params, max(int(cmp.Or(params.Size, 100)), servicePageSize)}, reached: to}
		seen, idle := map[string]bool{}, 0
		isRepeat := func(id string) bool {
			if seen[id] {
				return true
			}
			seen[id], idle = true, 0
			return false
		}
		err := cur.startAt(ctx, to)
		for err == nil && !cur.done && !cur.reached.Before(from) {
			var pages []placedPage
			pages, err = cur.next(ctx)
			for _, page := range pages {
				page.Content = slices.DeleteFunc(page.Content, func(e Envelope) bool { return isRepeat(e.ID) })
				page.Unreadable = slices.DeleteFunc(page.Unreadable, func(e *UnreadableError) bool { return isRepeat(cmp.Or(e.ID, e.Partial.CreatedAt.String())) })
				if !yield(page.EnvelopePage, nil) {
					return
				}
			}
			// Going back may mean reading all that has been seen once more.
			if idle++; idle > maxIdleSteps+2*len(seen)/cur.size {
				err = failed("AllEnvelopes", ErrListUnstable)
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

const maxIdleSteps = 20
