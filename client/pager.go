package client

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// servicePageSize is bb-sign's default, the only size that it promises.
const servicePageSize = 20

// A pager fetches the page that holds any given place in a list, and learns on the way how
// large a page may be.
type pager struct {
	c      *Client
	params ListEnvelopesParams
	size   int
	until  time.Time // envelopes created earlier are not wanted; it may be zero
}

// A placedPage is a page that knows where in the list it lies.
type placedPage struct {
	*EnvelopePage
	ids   []string // one for each envelope, readable or not
	start int      // the place of the first
	last  bool     // nothing follows
}

// skipTo sets toDate so that the list starts a little above t. bb-sign may round or shift
// that bound, so it is used only if it lets through an envelope that is newer than t.
func (p *pager) skipTo(ctx context.Context, t time.Time) error {
	for _, margin := range []time.Duration{time.Second, time.Hour, 48 * time.Hour} {
		if t.IsZero() {
			break
		}
		p.params.Page, p.params.Size, p.params.ToDate = 0, 0, new(t.Add(margin).UTC())
		switch page, err := p.c.ListEnvelopes(ctx, p.params); {
		case page == nil && !isBadRequest(err):
			return err
		case page != nil && len(page.Content) > 0 && page.Content[0].CreatedAt.After(t):
			return nil
		}
	}
	p.params.ToDate = nil
	return nil
}

func isBadRequest(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.StatusCode == http.StatusBadRequest
}

func (p *pager) pageAt(ctx context.Context, place int) (placedPage, error) {
	number, size := pageHolding(place, p.size)
	p.params.Page, p.params.Size = int32(number), int32(size)
	fetched, err := p.c.ListEnvelopes(ctx, p.params)
	switch {
	case isBadRequest(err) && place > 0:
		return placedPage{}, unstable("a later page is refused")
	case isBadRequest(err) && size > servicePageSize:
		p.size = servicePageSize // perhaps it was the size
		return p.pageAt(ctx, place)
	case fetched == nil:
		return placedPage{}, err
	case !slices.IsSortedFunc(fetched.Content, func(a, b Envelope) int { return b.CreatedAt.Compare(a.CreatedAt) }):
		return placedPage{}, unstable("a page is not newest first")
	}

	page := placedPage{EnvelopePage: fetched, start: number * size}
	for _, e := range page.Content {
		page.ids = append(page.ids, e.ID)
	}
	for _, fault := range page.Unreadable {
		page.ids = append(page.ids, fault.ID)
	}
	if len(page.ids) < size {
		end := int64(page.end())
		page.last = end > page.TotalElements || end == page.TotalElements && !page.TotalCapped
		// A first page that is short and not the last shows the most that bb-sign gives. Under
		// the size that it promises, a stale total is the likelier cause, unless it says so.
		if n := len(page.ids); !page.last && page.start == 0 && (n >= servicePageSize || n > 0 && n == int(page.Size)) {
			p.size = n
		}
	}
	return page, nil
}

// pageHolding chooses the page that holds a place in the list and the most after it.
// Place 99 is the last of page 0 of size 100, but the first of page 1 of size 99.
func pageHolding(place, maxSize int) (number, size int) {
	most := -1
	for s := maxSize; s > most+1; s-- {
		if after := s - 1 - place%s; after > most {
			number, size, most = place/s, s, after
		}
	}
	return number, size
}

func (p placedPage) end() int { return p.start + len(p.ids) }

// newerThan counts the readable envelopes that were created after t, which come first.
func (p placedPage) newerThan(t time.Time) int {
	n := 0
	for n < len(p.Content) && p.Content[n].CreatedAt.After(t) {
		n++
	}
	return n
}
