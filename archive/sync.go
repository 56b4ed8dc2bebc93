package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Sync catches up with bb-sign. It stores the completed envelopes that the archive
// lacks, finishes incomplete ones, and reports closed ones to [WithOnClosed].
//
// It reads the whole list, because its dates are those of creation, and asks by id
// for the unfinished envelopes that it remembers and the list no longer shows. When
// there are none, listing is all that it asks of bb-sign.
//
// An envelope that fails does not stop the others: it is in the report, and in
// [Report.Err]. The error is for a run that was interrupted or could not list
// everything. Running again continues the work.
func (a *Archive) Sync(ctx context.Context) (Report, error) {
	return a.sync(ctx, ctx)
}

// Run calls [Archive.Sync] now and then at each interval, and logs what fails. It
// returns the error of ctx when that ends.
func (a *Archive) Run(ctx context.Context, every time.Duration) error {
	if every <= 0 {
		return errors.New("archive: Run: the interval must be positive")
	}
	if a.client == nil {
		return errNoClient
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		// A backlog for verify-by-file can take days, and must not hold up the next run.
		confirming, cancel := context.WithTimeout(ctx, every)
		_, err := a.sync(ctx, confirming)
		cancel()
		if err != nil && ctx.Err() == nil {
			a.logger().ErrorContext(ctx, "bb-sign archive could not sync, and will try again", "error", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sync starts to confirm further envelopes only until confirming ends.
func (a *Archive) sync(ctx, confirming context.Context) (Report, error) {
	if a.client == nil {
		return Report{}, errNoClient
	}
	inv, err := a.takeInventory(ctx)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Report{}, fmt.Errorf("archive: reading the store: %w", err)
	}
	run := &syncRun{Archive: a, inventory: inv, listed: map[string]listing{}}
	listErr := run.list(ctx)
	if errors.Is(listErr, client.ErrUnauthorized) { // so would every other call be
		return Report{}, listErr
	}

	report := a.forEach(ctx, run.candidates(), func(id string) Report { return a.reportOn(ctx, run.visit(ctx, id)) })
	if a.verifyQuota != nil {
		completed, err := a.idsIn(ctx, string(markCompleted))
		listErr = errors.Join(listErr, err)
		report.Unconfirmed = 0
		for id := range completed {
			if confirming.Err() == nil {
				report.add(a.reportOn(ctx, a.confirmStored(ctx, id)))
			}
		}
		report.tidy()
	}
	return report, cmp.Or(ctx.Err(), listErr)
}

func (a *Archive) reportOn(ctx context.Context, out outcome) Report {
	if ctx.Err() == nil {
		a.logProblems(ctx, out.problems)
	}
	r := Report{Files: out.fetched, Problems: out.problems}
	if out.open {
		r.Open = 1
	}
	if out.manifest != nil {
		for _, file := range out.manifest.Files {
			if file.Unconfirmed {
				r.Unconfirmed++
			}
		}
	}
	return r
}

type syncRun struct {
	*Archive
	inventory
	listed map[string]listing
}

// A listing keeps the envelope itself only where there is work to do with it.
type listing struct {
	open, completed bool
	envelope        *client.Envelope
}

func (r *syncRun) list(ctx context.Context) error {
	var bad error
	for e, err := range r.client.AllEnvelopes(ctx, client.ListEnvelopesParams{}) {
		if err != nil {
			return fmt.Errorf("archive: %w", err)
		}
		id, err := cleanID(e.ID)
		if err != nil {
			bad = fmt.Errorf("in bb-sign's list: %w", err)
			continue
		}
		l := listing{open: isOpen(&e), completed: e.Status == events.EnvelopeStatusCompleted}
		if !l.open && !r.done(id) {
			l.envelope = &e
		}
		r.listed[id] = l
	}
	return bad
}

// done reports whether the marks say that nothing is left to do for an envelope.
func (r *syncRun) done(id string) bool {
	kept := r.marks[markUnsigned][id] || r.marks[markStored][id] && r.folders[id]
	return kept && (r.onClosed == nil || r.marks[markAnnounced][id])
}

// candidates is every listed envelope, and every remembered one that is not done.
func (r *syncRun) candidates() []string {
	ids := nameSet{}
	for id := range r.listed {
		ids[id] = true
	}
	for _, remembered := range []nameSet{r.marks[markKnown], r.marks[markCompleted], r.folders} {
		for id := range remembered {
			if !r.done(id) {
				ids[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

func (r *syncRun) visit(ctx context.Context, id string) (out outcome) {
	l := r.listed[id]
	if r.done(id) && (!l.completed || r.looksWhole(ctx, id)) {
		return out
	}
	var untracked error
	if !l.completed && !r.marks[markKnown][id] {
		untracked = r.mark(ctx, markKnown, id)
	}
	if out.open = l.open; !l.open {
		out = r.settle(ctx, id, l.envelope)
	}
	out.problems.add(id, "", untracked)
	return out
}

// looksWhole checks a folder against its manifest by name. Hashing is Check's job.
func (r *syncRun) looksWhole(ctx context.Context, id string) bool {
	m, err := r.readManifest(ctx, id)
	if err != nil || !m.finished() {
		return false
	}
	present, err := r.namesIn(ctx, id)
	for _, gap := range m.Gaps { // which are final, so their files are not worth asking for
		present[gap.Name] = true
	}
	return err == nil && !slices.ContainsFunc(m.Files, func(f File) bool { return !present[f.Name] })
}
