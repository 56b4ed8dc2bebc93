package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"time"
)

// ErrListUnstable means that [Client.AllEnvelopes] stopped because it could not
// prove that going on would skip nothing.
var ErrListUnstable = errors.New("the list cannot be read without skipping envelopes")

// AllEnvelopes yields the envelopes that match params, newest first, fetching pages
// as it needs them. params.Page is ignored and params.Size is only a hint.
//
// Every envelope that matches throughout is yielded exactly once, also beyond the
// 10,000 that bb-sign counts, and while envelopes are created or leave the filter.
// One that starts to match meanwhile may be yielded too, out of order. An error is
// the last thing yielded.
func (c *Client) AllEnvelopes(ctx context.Context, params ListEnvelopesParams) iter.Seq2[Envelope, error] {
	return func(yield func(Envelope, error) bool) {
		size := max(int(cmp.Or(params.Size, 100)), servicePageSize)
		w := &listWalk{c: c, params: params, size: size, yielded: map[string]bool{}, met: map[string]bool{}}
		for !w.done {
			envelopes, err := w.next(ctx)
			if err != nil {
				yield(Envelope{}, err)
				return
			}
			for _, e := range envelopes {
				if !yield(e, nil) {
					return
				}
			}
		}
	}
}

// A listWalk reads a list that changes under it.
//
// Page numbers shift whenever an envelope comes or goes, so the walk moves a window
// instead: it lowers toDate to the second after the oldest envelope seen and reads
// page 0 again, which is right whether the bound is inclusive or not. Only when one
// second holds more than a page does it use an offset, and then it accepts a page
// only if that overlaps what it has met, which proves that there is no gap.
type listWalk struct {
	c       *Client
	params  ListEnvelopesParams // its ToDate is the window
	size    int
	short   int // the length of the last first page that was cut short
	yielded map[string]bool
	done    bool
	idle    int // requests since the last new envelope

	// About the present window.
	met        map[string]bool
	anchor     int // where the last envelope met is thought to be
	anchorID   string
	movedUp    bool  // it was once not there, nor further down
	firstTotal int64 // totalElements on entering it
	rereads    int
}

const (
	// servicePageSize is bb-sign's default, the only size that it promises.
	servicePageSize = 20
	maxRereads      = 5
)

// next makes one request and returns the envelopes that are new.
func (w *listWalk) next(ctx context.Context) ([]Envelope, error) {
	number, size := w.pageAround()
	if w.idle++; size == 0 || w.idle > 10+4*len(w.yielded)/w.size {
		return nil, unstable("paging makes no progress among the envelopes created in one second")
	}
	params := w.params
	params.Page, params.Size = int32(number), int32(size)
	page, err := w.c.ListEnvelopes(ctx, params)
	if e, ok := errors.AsType[*Error](err); ok && e.StatusCode == http.StatusBadRequest && size > servicePageSize && len(w.yielded) == 0 {
		w.size = servicePageSize // perhaps it was the size
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !slices.IsSortedFunc(page.Content, func(a, b Envelope) int { return b.CreatedAt.Compare(a.CreatedAt) }) {
		return nil, unstable("a page is not newest first")
	}

	offset := number * size
	if offset > 0 && slices.IndexFunc(page.Content, func(e Envelope) bool { return e.ID == w.anchorID }) < w.anchor-offset {
		w.movedUp = true
	}
	if offset > 0 && !slices.ContainsFunc(page.Content, func(e Envelope) bool { return w.met[e.ID] }) {
		w.anchor = max(offset-w.size/2, 0) // envelopes left, and the rest moved up
		return nil, nil
	}
	fresh, err := w.meet(page)
	if err != nil {
		return nil, err
	}
	return fresh, w.advance(page, offset, size)
}

// pageAround chooses the page that holds the anchor and the most after it. The size
// is 0 if there is none.
func (w *listWalk) pageAround() (number, size int) {
	if w.anchor == 0 {
		return 0, w.size
	}
	most := 0
	for s := w.size; s > most+1; s-- {
		if after := s - 1 - w.anchor%s; after > most {
			number, size, most = w.anchor/s, s, after
		}
	}
	return number, size
}

func (w *listWalk) meet(page *EnvelopePage) (fresh []Envelope, _ error) {
	if len(w.met) == 0 {
		w.firstTotal = page.TotalElements
	}
	for _, e := range page.Content {
		if e.ID == "" || e.CreatedAt.IsZero() {
			return nil, unstable("an envelope has no id or creation time")
		}
		w.met[e.ID] = true
		if !w.yielded[e.ID] {
			w.yielded[e.ID], w.idle = true, 0
			fresh = append(fresh, e)
		}
	}
	return fresh, nil
}

// advance decides what to ask for after a page that is known to leave no gap.
func (w *listWalk) advance(page *EnvelopePage, offset, size int) error {
	count := len(page.Content)
	reached := offset + count
	more := count >= size || int64(reached) < page.TotalElements || page.TotalCapped && int64(reached) == page.TotalElements
	if more && count == 0 {
		return nil // the count and the page disagree, so ask again
	}
	if more && offset == 0 && count < size {
		// Once, the total may be stale. Twice, the service gives no more at a time.
		if w.short != count {
			w.short = count
			return nil
		}
		w.size = count
	}

	var bound time.Time
	if more {
		bound = page.Content[count-1].CreatedAt.Truncate(time.Second).Add(time.Second).UTC()
		if w.params.ToDate != nil && !bound.Before(*w.params.ToDate) {
			w.anchor, w.anchorID = max(reached-1, 1), page.Content[count-1].ID
			return nil
		}
	}

	// An overlap proves nothing if equal times are not kept in one order. So before the
	// window is left, every place up to here must hold an envelope that was met or has
	// just arrived. Those that have gone spoil that count, and it is taken again.
	arrived := page.TotalElements - w.firstTotal
	switch {
	case offset > 0 && (arrived < 0 || page.TotalCapped && w.movedUp):
		clear(w.met)
	case int64(reached-len(w.met)) > max(arrived, 0):
		if w.rereads++; w.rereads > maxRereads {
			return unstable("envelopes created at one time change places between pages")
		}
	default:
		w.done, w.params.ToDate, w.rereads = !more, &bound, 0
		clear(w.met)
	}
	w.anchor, w.movedUp = 0, false
	return nil
}

func unstable(why string) error {
	return failed("AllEnvelopes", fmt.Errorf("%w: %s", ErrListUnstable, why))
}
