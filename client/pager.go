package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// servicePageSize is bb-sign's default, the only size that it promises.
const servicePageSize = 20

var errNotSorted = fmt.Errorf("%w: a page is not newest first", ErrListUnstable)

// A pager fetches pages by their place in a list, and learns how large one may be.
type pager struct {
	c      *Client
	params ListEnvelopesParams
	size   int
}

// A placedPage is a page that knows where in the list it lies.
type placedPage struct {
	*EnvelopePage
	start, end int
	last       bool
}

// pageAt fetches a page that holds the given place.
func (p *pager) pageAt(ctx context.Context, place int) (placedPage, error) {
	number, size := pageHolding(place, p.size)
	p.params.Page, p.params.Size = int32(number), int32(size)
	fetched, err := p.c.ListEnvelopes(ctx, p.params)
	switch {
	case isBadRequest(err) && place > 0:
		return placedPage{}, errLostPlace
	case isBadRequest(err) && size > servicePageSize:
		p.size = servicePageSize // perhaps it was the size
		return p.pageAt(ctx, place)
	case fetched == nil:
		return placedPage{}, err
	case !slices.IsSortedFunc(fetched.Content, func(a, b Envelope) int { return b.CreatedAt.Compare(a.CreatedAt) }):
		return placedPage{}, failed("AllEnvelopes", errNotSorted)
	}
	length := len(fetched.Content) + len(fetched.Unreadable)
	page := placedPage{EnvelopePage: fetched, start: number * size, end: number*size + length}
	switch total := int(page.TotalElements); {
	case length >= size:
	case page.end > total, page.end == total && !page.TotalCapped:
		page.last = true
	case length == 0:
		return placedPage{}, errLostPlace
	case page.start == 0 && (length >= servicePageSize || length == int(page.Size)):
		p.size = length // bb-sign gives no more at a time
	}
	return page, nil
}

// pageHolding chooses the page that holds a place and the most after it. Place 99 is the
// last of page 0 of size 100, but the first of page 1 of size 99.
func pageHolding(place, maxSize int) (number, size int) {
	most := -1
	for s := maxSize; s > most+1; s-- {
		if after := s - 1 - place%s; after > most {
			number, size, most = place/s, s, after
		}
	}
	return number, size
}

// startAt makes the list begin a little above t. bb-sign may round or shift toDate, so a
// bound is used only if it lets through an envelope that is newer than t.
func (p *pager) startAt(ctx context.Context, t time.Time) error {
	if t.Before(endOfTime) {
		for _, margin := range []time.Duration{time.Second, time.Hour, 48 * time.Hour} {
			p.params.Page, p.params.Size, p.params.ToDate = 0, 0, new(t.Add(margin).UTC())
			switch page, err := p.c.ListEnvelopes(ctx, p.params); {
			case page == nil && !isBadRequest(err):
				return err
			case page != nil && page.beginsAfter(t):
				return nil
			}
		}
	}
	p.params.ToDate = nil
	return nil
}

func (p *EnvelopePage) beginsAfter(t time.Time) bool {
	return len(p.Content) > 0 && p.Content[0].CreatedAt.After(t)
}

func isBadRequest(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.StatusCode == http.StatusBadRequest
}
