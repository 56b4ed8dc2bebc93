package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// Check hashes every stored file again and reports those that are missing or
// altered, and the gaps of incomplete envelopes. It does not call bb-sign and changes
// nothing; [Archive.Save] repairs an envelope while bb-sign still has its files.
//
// What it finds is in the report, and in [Report.Err]. The error is for a run that
// was interrupted or could not read the store, or whose store does not exist.
func (a *Archive) Check(ctx context.Context) (Report, error) {
	inv, err := a.takeInventory(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("archive: reading the store: %w", err)
	}
	maps.Copy(inv.folders, inv.marks[markCompleted]) // so that a folder that is not there is missed
	report := a.forEach(ctx, slices.Sorted(maps.Keys(inv.folders)), func(id string) Report { return a.checkFolder(ctx, id) })
	return report, ctx.Err()
}

func (a *Archive) checkFolder(ctx context.Context, id string) (r Report) {
	note := func(file string, reason Reason, err error) {
		r.Problems = append(r.Problems, Problem{id, file, reason, err})
	}
	noteUnreadable := func(file string, err error) {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			note(file, ReasonMissing, nil)
		case errors.Is(err, errDamaged):
			note(file, ReasonAltered, err)
		default:
			note(file, ReasonFailed, err)
		}
	}

	m, err := a.readManifest(ctx, id)
	if err != nil {
		noteUnreadable(ManifestName, err)
		return r
	}
	hashes, err := a.loadHashes(ctx, id)
	if err != nil {
		note("", ReasonFailed, err)
	}
	for _, gap := range m.Gaps {
		note(gap.Name, gap.Reason, nil)
	}
	for _, file := range m.Files {
		stored, err := a.measure(ctx, path.Join(id, file.Name))
		switch {
		case err != nil:
			noteUnreadable(file.Name, err)
		case stored.SHA256 != file.SHA256:
			note(file.Name, ReasonAltered, nil)
		case hashes.contradict(file.Item, stored.SHA256):
			note(file.Name, ReasonMismatch, nil)
		default:
			r.Files++
			if file.Unconfirmed {
				r.Unconfirmed++
			}
		}
	}
	return r
}
