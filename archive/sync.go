package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// Sync catches up with bb-sign. It stores the completed envelopes that the archive
// lacks, finishes incomplete ones, and calls [WithOnClosed] and [WithOnChange]. Then it
// hashes a share of the finished envelopes again, and repairs what it finds: at least 20
// of them, and enough to cover all in 30 days.
//
// It reads the whole list, because its dates are those of creation, and asks by id
// for the unfinished envelopes that it remembers and the list no longer shows.
//
// An envelope that fails does not stop the others: it is in the report, and in
// [Report.Err]. The error is for a run that was interrupted, could not list
// everything, or could not use the store at all. Running again continues the work.
func (a *Archive) Sync(ctx context.Context) (Report, error) {
	if a.client == nil {
		return Report{}, errNoClient
	}
	return a.trace.sync(ctx, func(ctx context.Context) (Report, error) { return a.sync(ctx, ctx) })
}

// sync starts to put further envelopes to verify-by-file only until verifying ends.
func (a *Archive) sync(ctx, verifying context.Context) (Report, error) {
	s, err := a.takeStock(ctx)
	if err != nil {
		return Report{}, err
	}
	listErr := s.list(ctx, a.client)
	if errors.Is(listErr, client.ErrUnauthorized) { // so would every other call be
		return Report{}, listErr
	}

	stuck := new(atomic.Int32)
	report := a.forEach(ctx, s.candidates(), a.progress, func(id string) Report {
		return a.reportOn(ctx, a.catchUp(ctx, s, job{id: id, envelope: s.listed[id], stuck: stuck}))
	})
	report.First = s.cursor.At.IsZero()
	if report.First && listErr != nil { // the re-hash would write the cursor, and so mark this Sync as finished
		return report, cmp.Or(ctx.Err(), listErr)
	}
	rehashed, err := a.rehashShare(ctx, s.cursor, slices.DeleteFunc(s.marks.With(layout.Stored), func(id string) bool { return !s.done(id) }))
	report.add(rehashed)
	if err = errors.Join(listErr, err); err == nil && a.verifyQuota != nil {
		err = a.verifyAll(ctx, verifying, &report)
	}
	report.tidy()
	return report, cmp.Or(ctx.Err(), err)
}

// A stock is what the store's listings and bb-sign's list say of all envelopes.
type stock struct {
	marks     layout.Inventory
	cursor    layout.Cursor // zero until a Sync has finished
	announces bool          // there is a callback for closed envelopes
	// listed is nil for an envelope that is done, or that could not be read.
	listed map[string]*client.Envelope
}

func (a *Archive) takeStock(ctx context.Context) (*stock, error) {
	marks := slices.Clone(remembered)
	if a.onClosed != nil {
		marks = append(marks, layout.Announced)
	}
	if a.onChange != nil {
		marks = append(marks, layout.Reported)
	}
	s := &stock{announces: a.onClosed != nil, listed: map[string]*client.Envelope{}}
	var err error
	if s.marks, err = a.layout.Inventory(ctx, marks...); err == nil {
		s.cursor, err = a.layout.Cursor(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("archive: reading the store: %w", err)
	}
	return s, nil
}

// remembered is every way in which the store can know of an envelope.
var remembered = []layout.Mark{layout.Folders, layout.Known, layout.Completed, layout.Stored, layout.Unsigned, layout.Unreadable}

// list goes on past an envelope that cannot be read, which is then asked for by id.
func (s *stock) list(ctx context.Context, c *client.Client) (incomplete error) {
	for e, err := range c.AllEnvelopes(ctx, client.ListEnvelopesParams{}) {
		unreadable, isUnreadable := errors.AsType[*client.UnreadableError](err)
		if isUnreadable {
			e.ID = unreadable.ID
		} else if err != nil {
			return fmt.Errorf("archive: %w", err)
		}
		id, badID := cleanID(e.ID)
		switch {
		case badID != nil:
			incomplete = fmt.Errorf("archive: in bb-sign's list: %w", cmp.Or(err, badID))
		case isUnreadable, s.done(id):
			s.listed[id] = nil
		default:
			s.listed[id] = &e
		}
	}
	return incomplete
}

// done reports whether the marks say that nothing is left to do for an envelope.
func (s *stock) done(id string) bool {
	kept := s.marks.Has(id, layout.Unsigned) || s.marks.Has(id, layout.Stored) && s.marks.Has(id, layout.Folders)
	return kept && (!s.announces || s.marks.Has(id, layout.Announced))
}

// candidates is every listed envelope, and every remembered one that needs work. Their
// order is random, so that replicas which sync together seldom meet on one envelope.
func (s *stock) candidates() []string {
	ids := slices.Collect(maps.Keys(s.listed))
	for _, id := range s.marks.With(remembered...) {
		if _, listed := s.listed[id]; !listed && (!s.done(id) || s.marks.Has(id, layout.Reported)) {
			ids = append(ids, id)
		}
	}
	rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids
}

// catchUp visits an envelope if the stock shows a need, and keeps its marks up to date.
func (a *Archive) catchUp(ctx context.Context, s *stock, j job) (out outcome) {
	listedOpen, version := j.envelope != nil && !j.envelope.Status.Final(), ""
	if listedOpen {
		out.status, version = j.envelope.Status, versionOf(j.id, j.envelope)
	}
	reported := s.marks[layout.Reported][j.id]
	if unchanged := listedOpen && (a.onChange == nil || slices.Contains(reported, version)); !unchanged && !s.done(j.id) {
		out = a.visit(ctx, j)
	}

	_, listed := s.listed[j.id]
	switch {
	case out.open() && !s.marks.Has(j.id, layout.Known):
		out.problems.add(j.id, "", a.layout.Set(ctx, layout.Known, j.id))
	case listed && out.status == "" && !s.done(j.id):
		out.problems.add(j.id, "", a.layout.Set(ctx, layout.Unreadable, j.id))
	}
	if out.status != "" && !out.partial && s.marks.Has(j.id, layout.Unreadable) && !out.unmarked {
		out.problems.add(j.id, "", a.layout.Clear(ctx, layout.Unreadable, j.id))
	}
	for _, name := range reported {
		if listedOpen && name != version || s.done(j.id) {
			out.problems.add(j.id, "", a.layout.Clear(ctx, layout.Reported, name))
		}
	}
	return out
}
