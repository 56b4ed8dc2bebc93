package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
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
		var (
			yielded    = map[string]bool{}
			unreadable = map[string]*UnreadableError{}
			wanted     = true
		)
		from, to := params.bounds()
		within := func(created time.Time) bool { return !created.Before(from) && !isEarlier(to, created) }
		p := &pager{c: c, params: params, size: max(int(cmp.Or(params.Size, 100)), servicePageSize), until: from}
		p.params.FromDate = nil // the pager stops there by itself
		err := p.read(ctx, to, func(page *EnvelopePage) bool {
			for _, fault := range page.Unreadable {
				if fault.CreatedAt.IsZero() || within(fault.CreatedAt) {
					unreadable[cmp.Or(fault.ID, fault.CreatedAt.String())] = fault
				}
			}
			for _, e := range page.Content {
				if wanted && !yielded[e.ID] && within(e.CreatedAt) {
					yielded[e.ID], wanted = true, yield(e, nil)
				}
			}
			return wanted
		})
		if wanted && err != nil {
			yield(Envelope{}, err)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(unreadable)) {
			if fault := unreadable[key]; wanted && !yielded[fault.ID] {
				wanted = yield(Envelope{ID: fault.ID}, failed("AllEnvelopes", fault))
			}
		}
	}
}

// bounds returns the zero time for a bound that is not set. It drops fractions of a second
// from FromDate, since bb-sign may not show any.
func (p ListEnvelopesParams) bounds() (from, to time.Time) {
	if p.FromDate != nil {
		from = p.FromDate.Truncate(time.Second)
	}
	if p.ToDate != nil {
		to = *p.ToDate
	}
	return from, to
}

func unstable(why string) error {
	return failed("AllEnvelopes", fmt.Errorf("%w: %s", ErrListUnstable, why))
}
