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

// A pass reads a list from top to bottom while the list changes.
//
// Envelopes move between pages whenever one comes or goes, so a page is trusted only if
// it overlaps what has been met: it must begin with an envelope that is newer than the
// oldest one met. Then nothing can lie between the two. A page that does not is dropped,
// and the pass steps back.
//
// Among a page or more of envelopes created at one time, no page can begin so. There an
// id that has been met has to do, which proves nothing if bb-sign shuffles such
// envelopes. So that pass is checked by counting.
type pass struct {
	c      *Client
	params ListEnvelopesParams
	size   int // the largest page that bb-sign is thought to give
	done   bool

	met    map[string]bool
	oldest time.Time // of those met
	anchor int       // the place in the list that the next page must hold
	inTie  bool      // the anchor may be as old as the oldest
	idle   int       // requests since an envelope was last met

	// For the count.
	needsCount        bool
	shrank            bool
	reached           int // the place after the last page
	firstTotal, total int
}

// next returns the next page that can be trusted.
func (p *pass) next(ctx context.Context) (*EnvelopePage, error) {
	for ; p.idle < 10+4*len(p.met)/p.size; p.idle++ {
		number, size := pageHolding(p.anchor, p.size)
		params := p.params.withMargin()
		params.Page, params.Size = int32(number), int32(size)
		page, err := p.c.ListEnvelopes(ctx, params)
		refusal, refused := errors.AsType[*Error](err)
		switch offset := number * size; {
		case refused && refusal.StatusCode == http.StatusBadRequest && size > servicePageSize && len(p.met) == 0:
			p.size = servicePageSize // perhaps it was the size
		case page == nil:
			return nil, err
		case !slices.IsSortedFunc(page.Content, func(a, b Envelope) int { return b.CreatedAt.Compare(a.CreatedAt) }):
			return nil, unstable("a page is not newest first")
		case offset == 0, len(page.Content) > 0 && page.Content[0].CreatedAt.After(p.oldest) && !p.oldest.IsZero():
			p.advance(page, offset, size)
			return page, nil
		case p.inTie && slices.ContainsFunc(page.ids(), func(id string) bool { return id != "" && p.met[id] }):
			p.needsCount = true
			p.advance(page, offset, size)
			return page, nil
		default: // envelopes have left, and the rest have moved up
			p.anchor, p.shrank = max(offset-p.size/2, 0), true
		}
	}
	return nil, unstable("no page goes on from the last one")
}

// advance takes in a trusted page, and places the anchor for the next.
func (p *pass) advance(page *EnvelopePage, offset, size int) {
	if len(p.met) == 0 {
		p.firstTotal = int(page.TotalElements)
	}
	p.shrank = p.shrank || int(page.TotalElements) < p.total
	ids := page.ids()
	p.reached, p.total = offset+len(ids), int(page.TotalElements)
	p.idle++
	for _, id := range ids {
		if !p.met[id] {
			p.met[id], p.idle = true, 0
		}
	}

	newer := 0 // how many of the page are newer than its last
	if len(page.Content) > 0 {
		last := page.Content[len(page.Content)-1].CreatedAt
		newer = slices.IndexFunc(page.Content, func(e Envelope) bool { return e.CreatedAt.Equal(last) })
		if p.oldest.IsZero() || last.Before(p.oldest) {
			p.oldest = last
		}
		p.done = p.params.tooOld(last)
	}
	if p.inTie = offset+newer-1 <= p.anchor; p.inTie {
		p.anchor = max(p.reached-1, 0)
	} else {
		p.anchor = offset + newer - 1
	}

	if len(ids) < size {
		more := p.reached < p.total || page.TotalCapped && p.reached == p.total
		if p.done = p.done || !more; more && offset == 0 && len(ids) > 1 {
			p.size = len(ids) // bb-sign gives no more at a time
		}
	}
}

// complete reports whether a finished pass is sure to have met everything. In the count,
// each place must hold an envelope that was met, or that has arrived at the top since.
// Envelopes that left after they were met would make up for some that were missed.
func (p *pass) complete() bool {
	return !p.needsCount || !p.shrank && len(p.met)+p.total-p.firstTotal >= p.reached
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

// ids has an entry for each place on the page, readable or not.
func (p *EnvelopePage) ids() []string {
	var ids []string
	for _, e := range p.Content {
		ids = append(ids, e.ID)
	}
	for _, fault := range p.Unreadable {
		ids = append(ids, fault.ID)
	}
	return ids
}
