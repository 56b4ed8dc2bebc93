package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A quota allows ten calls in any minute: each holds a place until a minute after it ends.
type quota chan struct{}

func newQuota() quota { return make(quota, 10) }

func (q quota) take(ctx context.Context) (done func(), err error) {
	select {
	case q <- struct{}{}:
		return func() { time.AfterFunc(time.Minute, func() { <-q }) }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// verifyAll puts every envelope that may have unconfirmed files to verify-by-file, until
// verifying ends.
func (a *Archive) verifyAll(ctx, verifying context.Context, report *Report) error {
	marks, err := a.layout.Inventory(ctx, layout.Completed, layout.Stored, layout.Verified)
	if err != nil {
		return fmt.Errorf("archive: reading the store: %w", err)
	}
	ids := slices.DeleteFunc(marks.With(layout.Completed, layout.Stored), func(id string) bool { return marks.Has(id, layout.Verified) })
	verified := a.forEach(verifying, ids, nil, func(id string) Report {
		out := a.verify(ctx, verifying, job{id: id}, marks.Has(id, layout.Stored))
		return a.reportOn(verifying, out)
	})
	verified.Envelopes, report.Unconfirmed = 0, 0
	report.add(verified)
	return nil
}

// verify puts an envelope's unconfirmed files to verify-by-file, each once. bb-sign does not
// know every genuine file, so one that it does not know stays as it is.
func (a *Archive) verify(ctx, waiting context.Context, j job, finished bool) (out outcome) {
	id := j.id
	h, err := recall(ctx, a.layout, id)
	if err != nil || h.manifest == nil {
		out.problems.add(id, "", err)
		return out
	}
	var failures problems
	outdated := false // the manifest says less than is now known
	for _, e := range h.signed() {
		file := e.wanted()
		switch {
		case file == nil, e.gap != "":
		case !file.Unconfirmed:
			outdated = outdated || e.claimed == nil || e.claimed.Unconfirmed
		case file.Size <= client.MaxFileBytes && !slices.Contains(h.records.Unknown[e.key()], file.SHA256):
			err := a.verifyFile(ctx, waiting, h, *file)
			outdated = outdated || err == nil || reasonFor(err) == ReasonAltered
			failures.add(id, e.Name, err)
		}
	}
	out.manifest = h.rebuilt()
	if outdated {
		out = a.visit(ctx, j)
	}
	out.problems = append(out.problems, failures...)
	if finished && failures == nil && out.problems.worthRetrying() == nil {
		out.problems.add(id, "", a.layout.Set(ctx, layout.Verified, id))
	}
	return out
}

// verifyFile records whether bb-sign knows a file as this document's signed copy.
func (a *Archive) verifyFile(ctx, waiting context.Context, h *holdings, file File) error {
	done, err := a.verifyQuota.take(waiting)
	if err != nil {
		return err
	}
	defer done()
	var space scratch // a copy can be sent again if bb-sign asks for a pause
	defer space.close()
	content, err := space.copyOf(ctx, file.Size, func() (io.ReadCloser, error) { return h.open(ctx, file) })
	if err != nil {
		return err
	}
	verdict, err := a.client.VerifyDocumentFile(ctx, content)
	if err != nil {
		return err
	}
	if !strings.EqualFold(verdict.SHA256, file.SHA256) {
		return errors.New("verify-by-file did not get the bytes that were sent")
	}
	agrees := func(said, ours string) bool { return said == "" || strings.EqualFold(said, ours) }
	statement := layout.Unknown(file.key(), file.SHA256)
	if verdict.Match && agrees(verdict.EnvelopeID, h.id) && agrees(verdict.DocumentID, file.DocumentID) {
		statement = layout.Statement{file.key(): file.SHA256}
	}
	return a.layout.AddStatement(ctx, h.id, statement)
}
