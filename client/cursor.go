package client

import (
	"context"
	"errors"
	"slices"
	"time"
)

// errLostPlace means that page numbers lead no further, as where bb-sign has no pages beyond
// its count. The cursor then finds its place again by date.
var errLostPlace = errors.New("no page goes on from the last one")

// A cursor moves down a list in which envelopes change pages whenever one comes or goes.
//
// It has one rule. All that is newer than reached has been read, so pages that begin with
// something newer than reached leave no gap, and neither does the top of the list.
type cursor struct {
	pager
	reached time.Time
	place   int // where something newer than reached was last seen
	done    bool
}

// next returns pages that leave no gap, or none if it has had to go back.
func (c *cursor) next(ctx context.Context) ([]placedPage, error) {
	pages, err := c.pastTie(ctx, c.place)
	if errors.Is(err, errLostPlace) {
		c.place = 0
		return nil, c.startAt(ctx, c.reached)
	} else if err != nil {
		return nil, err
	}
	overlaps := slices.ContainsFunc(pages, func(p placedPage) bool { return p.beginsAfter(c.reached) })
	if start := pages[0].start; start > 0 && !overlaps { // envelopes have left, and the rest moved up
		c.place = max(start-c.size/2, 0)
		return nil, nil
	}
	final := pages[len(pages)-1]
	c.place, c.done = final.beforeLastTie(), final.last
	if !c.done && final.oldest().Before(c.reached) {
		c.reached = final.oldest()
	}
	return pages, nil
}

// pastTie reads from a place until the creation time changes after it, which nearly always
// takes one page. Times cannot show a gap among envelopes created at once, and bb-sign may
// shuffle those, so further pages must bring exactly one new envelope for each new place.
func (p *pager) pastTie(ctx context.Context, place int) (pages []placedPage, _ error) {
	ids := map[string]bool{}
	for start, end := place, place+1; ; {
		page, err := p.pageAt(ctx, end-1)
		if err != nil {
			return nil, err
		}
		for _, e := range page.Content {
			ids[e.ID] = true
		}
		for _, fault := range page.Unreadable {
			ids[fault.ID] = true
		}
		start = min(start, page.start)
		stuck := page.end <= end && !page.last
		if len(pages) > 0 && (stuck || len(ids) != page.end-start) {
			return nil, errLostPlace
		}
		pages, end = append(pages, page), page.end
		if page.last || page.beforeLastTie() > place {
			return pages, nil
		}
	}
}

func (p placedPage) oldest() time.Time { return p.Content[len(p.Content)-1].CreatedAt }

// beforeLastTie returns the place of the 8 on a page whose times are 9, 8, 7, 7, and 0 if
// they are all the same.
func (p placedPage) beforeLastTie() int {
	for i, e := range slices.Backward(p.Content) {
		if e.CreatedAt.After(p.oldest()) {
			return p.start + i
		}
	}
	return 0
}
