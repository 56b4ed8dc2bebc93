package archive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Report is what [Archive.Sync], [Archive.Check] or [Archive.Export] found.
type Report struct {
	// Envelopes is how many were looked at. For Sync, those are the ones in bb-sign's list
	// and the unfinished ones.
	Envelopes int
	// Open is how many of those Sync found still open.
	Open int
	// Missed is how many Sync found closed though no event had said so. Unless First is set
	// or the receiver was down, that means that the webhook is disabled or misdirected.
	Missed int
	// Rehashed is how many finished envelopes Sync hashed again.
	Rehashed int
	// Files is how many Sync fetched, Check found intact, or Export wrote.
	Files int
	// Unconfirmed is how many signed PDFs that bb-sign has not vouched for Check found,
	// Export wrote, or Sync left in the envelopes that it worked on.
	Unconfirmed int
	// First says that the store has no record of an earlier Sync. It may then lack envelopes
	// that closed and left bb-sign's list earlier: pass their ids to [Archive.Track].
	First bool
	// Retry says that the report is not of a whole Sync, but of Run's retry of the envelopes
	// that had failed.
	Retry bool
	// Problems is what is still wrong, and Repaired is the damage that Sync found and mended.
	// Both are sorted by envelope and file.
	Problems, Repaired []Problem
	// Doubtful is those of the unconfirmed files whose seal is not intact. They are kept, and are
	// not in Err, since bb-sign's own copy may be no different. Sync and Save look for a better one.
	Doubtful []Problem
}

// Err joins the report's problems. It is nil if there are none.
func (r Report) Err() error {
	errs := make([]error, len(r.Problems))
	for i, p := range r.Problems {
		errs[i] = p
	}
	return errors.Join(errs...)
}

func (r *Report) add(part Report) {
	r.Envelopes += part.Envelopes
	r.Open += part.Open
	r.Missed += part.Missed
	r.Rehashed += part.Rehashed
	r.Files += part.Files
	r.Unconfirmed += part.Unconfirmed
	r.Problems = append(r.Problems, part.Problems...)
	r.Repaired = append(r.Repaired, part.Repaired...)
	r.Doubtful = append(r.Doubtful, part.Doubtful...)
}

// weigh notes which of an envelope's files have little evidence.
func (r *Report) weigh(id string, files ...File) {
	for _, file := range files {
		if !file.Unconfirmed {
			continue
		}
		r.Unconfirmed++
		if file.Seal.Problem != "" {
			r.Doubtful = append(r.Doubtful, Problem{id, file.Name, ReasonSealNotIntact, errors.New(file.Seal.Problem)})
		}
	}
}

// tidy sorts the problems, and drops those that were found twice.
func (r *Report) tidy() {
	order := func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.EnvelopeID, b.EnvelopeID), cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	}
	for _, ps := range []*[]Problem{&r.Problems, &r.Repaired, &r.Doubtful} {
		slices.SortStableFunc(*ps, order)
		*ps = slices.CompactFunc(*ps, func(a, b Problem) bool { return order(a, b) == 0 })
	}
}

// reportOn logs an outcome, and counts it.
func (a *Archive) reportOn(ctx context.Context, out outcome) Report {
	if ctx.Err() == nil {
		a.logOutcome(ctx, out)
	}
	r := weigh(out.manifest)
	r.Files, r.Problems, r.Repaired = out.fetched, out.problems, out.repaired
	if out.open() {
		r.Open = 1
	}
	if out.missed {
		r.Missed = 1
	}
	return r
}

// weigh is [Report.weigh] for all files of a manifest, which may be nil.
func weigh(m *Manifest) (r Report) {
	if m != nil {
		r.weigh(m.Envelope.ID, m.Files...)
	}
	return r
}

// forEach works on several envelopes at once until ctx ends. progress may be nil.
func (a *Archive) forEach(ctx context.Context, ids []string, progress func(done, total int), work func(id string) Report) Report {
	var (
		mu      sync.Mutex
		report  Report
		workers errgroup.Group
	)
	finish := func(part Report) {
		mu.Lock()
		defer mu.Unlock()
		report.add(part)
		if progress != nil {
			progress(report.Envelopes, len(ids))
		}
	}
	finish(Report{})
	workers.SetLimit(a.concurrency)
	for _, id := range ids {
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() error {
			part := work(id)
			part.Envelopes = 1
			if ctx.Err() != nil && len(part.Problems) > 0 {
				part = Report{Files: part.Files, Repaired: part.Repaired} // it was interrupted, which is no problem of its own
			}
			finish(part)
			return nil
		})
	}
	_ = workers.Wait() // the errors are in the report
	report.tidy()
	return report
}
