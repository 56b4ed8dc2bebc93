package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
)

// Check hashes every stored file again and reports those that are missing or
// altered, and the gaps of incomplete envelopes. It does not call bb-sign and changes
// nothing; [Archive.Save] repairs an envelope while bb-sign still has its files.
//
// What it finds is in the report, and in [Report.Err]. The error is for a run that was
// interrupted or could not read the store. For a store with nothing in it, such as a
// mistyped folder or prefix, it is [fs.ErrNotExist].
func (a *Archive) Check(ctx context.Context) (Report, error) {
	marks, err := a.inventory(ctx)
	if err != nil {
		return Report{}, err
	}
	report := a.forEach(ctx, marks.With(completedMarks...), a.progress, func(id string) Report {
		found, _ := a.check(ctx, id)
		return found
	})
	for _, id := range marks.With(layout.Unreadable) {
		if !marks.Has(id, layout.Stored, layout.Unsigned) {
			report.add(Report{Envelopes: 1, Problems: []Problem{{id, "", ReasonFailed, errUnreadable}}})
		}
	}
	report.tidy()
	return report, ctx.Err()
}

var errUnreadable = errors.New("Sync could not read what bb-sign says of the envelope, which may have files to keep")

// completedMarks is every way in which the store can know that an envelope completed. They
// include the marks, so that a folder that is not there is missed.
var completedMarks = []layout.Mark{layout.Folders, layout.Completed, layout.Stored}

// inventory lists a store that must be an archive already.
func (a *Archive) inventory(ctx context.Context) (layout.Inventory, error) {
	marks, err := a.layout.Inventory(ctx, remembered...)
	switch {
	case err != nil:
		return nil, fmt.Errorf("archive: reading the store: %w", err)
	case marks.Empty():
		return nil, fmt.Errorf("archive: the store has no envelope in it, so its folder or prefix may be wrong: %w", fs.ErrNotExist)
	}
	return marks, nil
}

// check hashes one envelope. It is settled if bb-sign has nothing to add: each file is
// either borne out by the records or lost for good.
func (a *Archive) check(ctx context.Context, id string) (r Report, settled bool) {
	note := func(file string, reason Reason, err error) {
		if reason != "" {
			r.Problems = append(r.Problems, Problem{id, file, reason, err})
		}
	}
	h, err := recall(ctx, a.layout, id)
	if err != nil {
		note("", ReasonFailed, err)
		return r, false
	}
	_ = h.measure(ctx) // each entry has its own error
	note("", h.unlisted, nil)
	settled = h.unlisted == "" && h.manifestDamage() == ""
	for _, e := range h.all() {
		f := h.facts(e)
		note(e.Name, e.gap, e.whichDocument())
		switch damage := f.damage(); {
		case e.unread != nil:
			note(e.Name, ReasonFailed, e.unread)
		case damage != "":
			note(e.Name, damage, e.whichDocument())
		case f.stored != "" && (len(f.trusted) > 0 || f.claimed != ""):
			r.Files++
			if file := h.described(e); file != nil && file.Unconfirmed {
				r.Unconfirmed++
			}
		}
		f.obstacle = e.gap
		next := decide(f).action
		settled = settled && (next == giveUp || next == keep && e.gap == "")
	}
	note(ManifestName, h.manifestDamage(), nil)
	return r, settled
}

// whichDocument stands in for the name of a document that has none yet.
func (e *entry) whichDocument() error {
	if e.Name != "" {
		return nil
	}
	return fmt.Errorf("the signed copy of document %s", e.DocumentID)
}

// manifestDamage says whether the manifest is gone, cannot be read, or misdescribes a file
// that the records show to be good. The files must have been measured.
func (h *holdings) manifestDamage() Reason {
	misdescribed := func(e *entry) bool {
		f := h.facts(e)
		return e.gap == "" && h.unlisted == "" && slices.Contains(f.trusted, f.stored) && (f.claimed != f.stored || e.listed.Name != e.Name)
	}
	switch {
	case errors.Is(h.manifestErr, fs.ErrNotExist):
		return ReasonMissing
	case h.manifestErr != nil, slices.ContainsFunc(h.all(), misdescribed):
		return ReasonAltered
	}
	return ""
}
