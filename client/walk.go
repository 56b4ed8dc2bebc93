package client

import (
	"context"
	"errors"
	"slices"
	"time"
)

var errMiscounted = unstable("envelopes created at one time keep changing places")

// walk reads a list from top to bottom, and gives each page to take until that returns false.
//
// Envelopes move between pages whenever one comes or goes. So a page is trusted only if it
// overlaps what has been met: it must begin with an envelope that is newer than the oldest
// one met, which leaves no room for a gap. If it does not, the walk steps back.
//
// Where a whole page of envelopes was created at one time, no page can begin so, and an id
// that has been met has to do. That is a guess, since bb-sign may shuffle such envelopes.
// A walk that has guessed must have met one envelope for each place in a list that did not
// change, or it returns errMiscounted.
func (p *pager) walk(ctx context.Context, take func(*EnvelopePage) bool) error {
	var (
		met              = map[string]bool{}
		oldest           time.Time // of those met
		anchor           int       // the place that the next page must hold
		inTie            bool      // the anchor is as old as the oldest
		guessed, changed bool
		total            int64
	)
	for idle := 0; idle < 10+4*len(met)/p.size; idle++ { // enough to step back to the top and return
		page, err := p.pageAt(ctx, anchor)
		if err != nil {
			return err
		}
		changed = changed || len(met) > 0 && page.TotalElements != total
		total = page.TotalElements
		switch {
		case page.start == 0, !oldest.IsZero() && page.newerThan(oldest) > 0:
		case inTie && slices.ContainsFunc(page.ids, func(id string) bool { return id != "" && met[id] }):
			guessed = true
		default:
			anchor, changed = max(page.start-p.size/2, 0), true
			continue
		}

		for _, id := range page.ids {
			if !met[id] {
				met[id], idle = true, 0
			}
		}
		if n := len(page.Content); n > 0 && (oldest.IsZero() || page.Content[n-1].CreatedAt.Before(oldest)) {
			oldest = page.Content[n-1].CreatedAt
		}
		switch {
		case !take(page.EnvelopePage):
			return nil
		case page.last && guessed && (changed || len(met) < page.end()):
			return errMiscounted
		case page.last:
			return nil
		}

		lastNewer := page.start + page.newerThan(oldest) - 1
		if inTie = lastNewer <= anchor; inTie {
			anchor = max(page.end()-1, 0)
		} else {
			anchor = lastNewer
		}
	}
	return unstable("no page goes on from the last one")
}

// walkUntilSure walks again after a miscount, which is nearly always due to a passing change.
func (p *pager) walkUntilSure(ctx context.Context, take func(*EnvelopePage) bool) (err error) {
	const maxWalks = 6
	for range maxWalks {
		if err = p.walk(ctx, take); !errors.Is(err, errMiscounted) {
			break
		}
	}
	return err
}
