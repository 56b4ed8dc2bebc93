package archive

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
)

const (
	// minShare is the fewest finished envelopes that a Sync hashes again.
	minShare = 20
	// rotation is the time in which all are hashed. It leaves two of the promised 30 days
	// for the wait until the next Sync.
	rotation = 28 * 24 * time.Hour
	// shareBatch is how many are hashed between two writes of the cursor, so that a Sync
	// that is always cut short still gets round.
	shareBatch = 200
)

// rehashShare hashes the finished envelopes whose turn has come. Their ids are sorted.
func (a *Archive) rehashShare(ctx context.Context, cursor layout.Cursor, finished []string) (report Report, _ error) {
	now, owed := a.now(), time.Duration(0)
	if !cursor.At.IsZero() {
		owed = min(max(now.Sub(cursor.At), 0), rotation)
	}
	size := max(minShare, int(math.Ceil(float64(len(finished))*float64(owed)/float64(rotation))))
	start, found := slices.BinarySearch(finished, cursor.After)
	if found {
		start++
	}
	share := slices.Concat(finished[start:], finished[:start])[:min(size, len(finished))]

	for left := share; ; {
		batch := left[:min(shareBatch, len(left))]
		left = left[len(batch):]
		part := a.forEach(ctx, batch, nil, func(id string) Report { return a.reportOn(ctx, a.rehash(ctx, id)) })
		part.Rehashed, part.Envelopes = part.Envelopes, 0
		report.add(part)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		next := layout.Cursor{At: now} // written even with nothing to hash, as the sign of a finished Sync
		if len(batch) > 0 {
			stillOwed := owed / time.Duration(len(share)) * time.Duration(len(left))
			next = layout.Cursor{After: batch[len(batch)-1], At: now.Add(-stillOwed)}
		}
		if err := a.layout.SetCursor(ctx, next); err != nil {
			return report, fmt.Errorf("archive: writing to the store: %w", err)
		}
		if len(left) == 0 {
			return report, nil
		}
	}
}

// rehash checks a finished envelope, and turns to bb-sign unless all is well and on record.
func (a *Archive) rehash(ctx context.Context, id string) (out outcome) {
	found, settled := a.check(ctx, id)
	if settled {
		return out
	}
	out = a.visit(ctx, job{id: id})
	if out.status == "" && out.problems.worthRetrying() == nil { // bb-sign no longer shows the envelope
		out = a.mendManifest(ctx, id)
		found, _ = a.check(ctx, id)
	}
	switch {
	case out.status == "" && len(found.Problems) > 0: // the next Sync must ask again
		out.problems = append(out.problems, found.Problems...)
		out.problems.add(id, "", a.reopen(ctx, id))
	case out.finished: // a loss that is on record has been reported before
		out.problems = slices.DeleteFunc(out.problems, func(p Problem) bool {
			return slices.ContainsFunc(found.Problems, func(known Problem) bool { return known.File == p.File && known.Reason == p.Reason })
		})
	}
	return out
}

// mendManifest rebuilds a damaged manifest from the receipts alone, if there are any.
func (a *Archive) mendManifest(ctx context.Context, id string) (out outcome) {
	h, err := recall(ctx, a.layout, id)
	if err == nil && h.envelopes != nil {
		h.measure(ctx, func(standing) bool { return false })
		if damage := h.manifestDamage(); damage != "" {
			out.repaired = problems{{EnvelopeID: id, File: ManifestName, Reason: damage}}
			err = h.setManifest(ctx, h.rebuilt())
		}
	}
	if err != nil {
		return outcome{problems: problems{{id, ManifestName, ReasonFailed, err}}}
	}
	return out
}
