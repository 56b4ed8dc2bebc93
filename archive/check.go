package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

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
	return a.forEachCompleted(ctx, func(id string) Report {
		found, _ := a.check(ctx, id)
		return found
	})
}

var errUnreadable = errors.New("what bb-sign says of the envelope cannot be decoded, so the archive's record of it is not whole: Sync's report names the field")

// forEachCompleted works on each envelope that the store knows to have completed, also if its
// folder is gone. It reports those that may have completed, but that Sync could not read.
func (a *Archive) forEachCompleted(ctx context.Context, work func(id string) Report) (Report, error) {
	marks, err := a.layout.Inventory(ctx, remembered...)
	switch {
	case err != nil:
		return Report{}, fmt.Errorf("archive: reading the store: %w", err)
	case marks.Empty():
		return Report{}, fmt.Errorf("archive: the store has no envelope in it, so its folder or prefix may be wrong: %w", fs.ErrNotExist)
	}
	report := a.forEach(ctx, marks.With(layout.Folders, layout.Completed, layout.Stored), a.progress, work)
	for _, id := range marks.With(layout.Unreadable) {
		if marks.Has(id, layout.Stored, layout.Unsigned) {
			continue
		}
		report.Problems = append(report.Problems, Problem{id, "", ReasonUnreadable, errUnreadable})
		if !marks.Has(id, layout.Folders, layout.Completed) {
			report.Envelopes++
		}
	}
	report.tidy()
	return report, ctx.Err()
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
	h.measure(ctx, func(s standing) bool { return s == claimed })
	note("", h.unlisted, nil)
	note(ManifestName, h.manifestDamage(), nil)
	settled = r.Problems == nil
	for _, e := range h.all() {
		found := assess(e.facts)
		settled = settled && found.standing == proven
		if !found.onRecord() {
			note(e.Name, e.gap, e.whichDocument())
		}
		switch {
		case e.unread != nil:
			note(e.Name, ReasonFailed, e.unread)
		case found.standing == damaged:
			note(e.Name, found.damage, e.whichDocument())
		case found.standing >= claimed:
			r.Files++
			r.weigh(id, *found.file)
		}
	}
	return r, settled
}

// whichDocument stands in for the name of a document that has none yet.
func (e *entry) whichDocument() error {
	if e.Name != "" {
		return nil
	}
	return fmt.Errorf("the signed copy of document %s", e.DocumentID)
}
