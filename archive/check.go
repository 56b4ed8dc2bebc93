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

// check hashes one envelope. It is settled if bb-sign has nothing to add.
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
	if err := h.inspect(ctx, slices.DeleteFunc(h.signed(), func(e *entry) bool { return h.facts(e).proven() })); err != nil {
		note("", ReasonFailed, err)
	}
	note("", h.unlisted, nil)
	note(ManifestName, h.manifestDamage(), nil)
	settled = true
	for _, e := range h.all() {
		f := h.facts(e)
		if settled = settled && f.proven(); !f.proven() {
			note(e.Name, e.gap, e.whichDocument())
		}
		switch file, damage := h.described(e), f.damage(); {
		case e.unread != nil:
			note(e.Name, ReasonFailed, e.unread)
		case damage != "":
			note(e.Name, damage, e.whichDocument())
		case f.stored != "" && file != nil:
			r.Files++
			r.weigh(id, *file)
		}
	}
	return r, settled && r.Problems == nil && r.Doubtful == nil
}

// whichDocument stands in for the name of a document that has none yet.
func (e *entry) whichDocument() error {
	if e.Name != "" {
		return nil
	}
	return fmt.Errorf("the signed copy of document %s", e.DocumentID)
}

// manifestDamage says whether the manifest is gone, cannot be read, or disagrees with the
// records, about the envelope or about a file that is good. The files must have been measured.
func (h *holdings) manifestDamage() Reason {
	if errors.Is(h.manifestErr, fs.ErrNotExist) {
		return ReasonMissing
	} else if h.manifestErr != nil {
		return ReasonAltered
	}
	misdescribed := func(e *entry) bool {
		f := h.facts(e)
		return f.proven() && h.unlisted == "" && (e.gap != "" || f.claimed != f.stored || e.listed.Item != e.Item)
	}
	if _, same := h.recorded(h.manifest.Envelope); !same && h.envelopes != nil || h.invented || slices.ContainsFunc(h.all(), misdescribed) {
		return ReasonAltered
	}
	return ""
}
