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

// dateMargin is more than rounding to a day and any time zone can move a date bound.
const dateMargin = 48 * time.Hour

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
		yielded, unreadable := map[string]bool{}, map[string]*UnreadableError{}
		p, wanted := &pager{c, params.withMargin(), max(int(cmp.Or(params.Size, 100)), servicePageSize)}, true
		err := p.walkUntilSure(ctx, func(page *EnvelopePage) bool {
			for _, fault := range page.Unreadable {
				unreadable[fault.ID] = fault
			}
			for _, e := range page.Content {
				if wanted && !yielded[e.ID] && params.admits(e.CreatedAt) {
					yielded[e.ID], wanted = true, yield(e, nil)
				}
			}
			return wanted
		})
		if !wanted {
			return
		}
		if err != nil {
			yield(Envelope{}, err)
			return
		}
		for _, id := range slices.Sorted(maps.Keys(unreadable)) {
			if !yielded[id] && !yield(Envelope{ID: id}, failed("AllEnvelopes", unreadable[id])) {
				return
			}
		}
	}
}

// admits ignores fractions of a second in FromDate, since bb-sign may not show any.
func (p ListEnvelopesParams) admits(created time.Time) bool {
	return (p.FromDate == nil || !created.Before(p.FromDate.Truncate(time.Second))) && (p.ToDate == nil || !created.After(*p.ToDate))
}

// withMargin widens the date bounds. One that would leave the years that can be written
// is dropped.
func (p ListEnvelopesParams) withMargin() ListEnvelopesParams {
	move := func(bound *time.Time, by time.Duration) *time.Time {
		if bound == nil || bound.Year() <= 1 || bound.Year() >= 9999 {
			return nil
		}
		return new(bound.Add(by).UTC().Truncate(time.Second))
	}
	p.FromDate, p.ToDate = move(p.FromDate, -dateMargin), move(p.ToDate, dateMargin)
	return p
}

func unstable(why string) error {
	return failed("AllEnvelopes", fmt.Errorf("%w: %s", ErrListUnstable, why))
}
