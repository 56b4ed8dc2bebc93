package client

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	maxIdlePages = 12 // in a row, with nothing new
	maxIdleWalks = 6  // in a row, that get no further
)

// read gives take the pages of a list from a time downwards, or from the top if that is
// zero, until take returns false. Pages may overlap. A walk that loses its way, as where
// bb-sign has no pages beyond its count, is followed by another from where it got to.
func (p *pager) read(ctx context.Context, from time.Time, take func(*EnvelopePage) bool) (err error) {
	for idle := 0; idle < maxIdleWalks; idle++ {
		if err = p.skipTo(ctx, from); err != nil {
			break
		}
		var reached time.Time
		if reached, err = p.walk(ctx, take); !errors.Is(err, ErrListUnstable) {
			break
		}
		if isEarlier(reached, from) {
			from, idle = reached, 0
		}
	}
	return err
}

// isEarlier takes the zero time for the top of the list, which is later than any other.
func isEarlier(a, b time.Time) bool { return !a.IsZero() && (b.IsZero() || a.Before(b)) }

// walk reads page after page. If it fails, it has still met all that is newer than reached.
//
// Envelopes move between pages whenever one comes or goes. So a page is trusted only if it
// overlaps what has been met: it must begin with an envelope that is newer than the oldest
// one met, which leaves no room for a gap. If it does not, the walk steps back.
//
// Where a whole page of envelopes was created at one time, no page can begin so, and an id
// that has been met has to do. That is a guess, since bb-sign may shuffle such envelopes.
// A guess holds if the list has not changed, and one envelope was met for each place.
func (p *pager) walk(ctx context.Context, take func(*EnvelopePage) bool) (reached time.Time, _ error) {
	var (
		met              = map[string]bool{}
		oldest           time.Time // of those met
		anchor           int       // the place that the next page must hold
		inTie            bool      // the envelope there is as old as the oldest
		guessed, changed bool
		total            int64
	)
	for idle := 0; idle < maxIdlePages; idle++ {
		page, err := p.pageAt(ctx, anchor)
		if err != nil {
			return reached, err
		}
		changed, total = changed || len(met) > 0 && page.TotalElements != total, page.TotalElements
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
		if n := len(page.Content); n > 0 && isEarlier(page.Content[n-1].CreatedAt, oldest) {
			oldest = page.Content[n-1].CreatedAt
		}
		sure := !guessed || !changed && len(met) >= page.end()
		if sure {
			reached = oldest
		}
		switch done := page.last || isEarlier(oldest, p.until) && !p.until.IsZero(); {
		case !take(page.EnvelopePage), done && sure:
			return reached, nil
		case done:
			return reached, unstable("envelopes created at one time keep changing places")
		}

		// After a page that ends with the times 9, 8, 7, 7, the next must hold the 8. If that
		// is no step forwards, the 7s fill a page, and the next must hold the last of them.
		lastNewer := page.start + page.newerThan(oldest) - 1
		if inTie = lastNewer <= anchor; inTie {
			anchor = max(page.end()-1, 0)
		} else {
			anchor = lastNewer
		}
	}
	return reached, unstable("no page goes on from the last one")
}
