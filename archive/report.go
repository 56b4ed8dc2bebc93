package archive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Report is what [Archive.Sync] or [Archive.Check] found.
type Report struct {
	// Envelopes is how many were looked at.
	Envelopes int
	// Open is how many of those Sync found still open.
	Open int
	// Files is how many Sync fetched, or Check found intact.
	Files int
	// Unconfirmed is how many signed PDFs that bb-sign has not vouched for Check found, or
	// Sync left in the envelopes that it worked on.
	Unconfirmed int
	// Problems is sorted by envelope and file.
	Problems []Problem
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
	r.Files += part.Files
	r.Unconfirmed += part.Unconfirmed
	r.Problems = append(r.Problems, part.Problems...)
}

// tidy sorts the problems, and drops those that were found twice.
func (r *Report) tidy() {
	order := func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.EnvelopeID, b.EnvelopeID), cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	}
	slices.SortFunc(r.Problems, order)
	r.Problems = slices.CompactFunc(r.Problems, func(a, b Problem) bool { return order(a, b) == 0 })
}

// forEach works on several envelopes at once until ctx ends, and reports progress.
func (a *Archive) forEach(ctx context.Context, ids []string, work func(id string) Report) Report {
	var (
		mu      sync.Mutex
		report  Report
		workers errgroup.Group
	)
	finish := func(part Report) {
		mu.Lock()
		defer mu.Unlock()
		report.add(part)
		if a.progress != nil {
			a.progress(report.Envelopes, len(ids))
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
			if part.Envelopes = 1; ctx.Err() != nil && len(part.Problems) > 0 {
				part = Report{Files: part.Files} // it was interrupted, which is no problem of its own
			}
			finish(part)
			return nil
		})
	}
	_ = workers.Wait() // the errors are in the report
	report.tidy()
	return report
}
