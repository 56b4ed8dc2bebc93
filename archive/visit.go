package archive

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A job is a reason to look at one envelope: an event, a Sync, a retry or a call of Save.
type job struct {
	id       string
	envelope *client.Envelope // nil if it has yet to be asked for
	// unread says why envelope lacks some fields, if it does.
	unread error
	// closedAs is the final status that an event gave, if one did.
	closedAs events.EnvelopeStatus
	// onlyIfOpen leaves a closed envelope to its own event, which brings the hashes.
	onlyIfOpen bool
	// byHand is for Save, which calls no callback and always asks for the evidence.
	byHand bool
	// patience, if it is not zero, bounds the work on the files, and likewise the callback.
	patience time.Duration
	// stuck, if it is not nil, counts the callbacks that timed out in a batch of jobs.
	stuck *atomic.Int32
}

func (j job) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.patience == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, j.patience)
}

// An outcome is what working on one envelope came to.
type outcome struct {
	status   events.EnvelopeStatus // "" if the envelope could not be read
	manifest *Manifest
	fetched  int  // files
	finished bool // it completed, and bb-sign has nothing more to give
	missed   bool // it closed, and no event had said so
	partial  bool // some of its fields could not be read
	unmarked bool // it is unfinished, and the store could not be made to remember that
	problems problems
	repaired problems
}

// open also counts a status that this version does not know, so that Sync keeps watching.
func (o outcome) open() bool { return o.status != "" && !o.status.Final() }

var errStillOpen = errors.New("the API still shows the envelope as open")

// visit does all that is due for an envelope. It goes on when the store fails, so that the
// application is still told.
func (a *Archive) visit(ctx context.Context, j job) (out outcome) {
	ctx, done := a.trace.envelope(ctx, j.id)
	defer func() {
		done(out.problems.reasons(), out.repaired.reasons())
		a.retries.note(j, out.problems.worthRetrying() != nil)
	}()

	envelope, out := a.store(ctx, j)
	completed := j.closedAs == events.EnvelopeStatusCompleted || out.status == events.EnvelopeStatusCompleted && !j.onlyIfOpen
	if completed && !out.finished {
		err := a.reopen(ctx, j.id)
		out.unmarked = err != nil
		out.problems.add(j.id, "", err)
	}
	if out.partial { // so that Check, All and Export name it
		_, err := a.layout.SetOnce(ctx, layout.Unreadable, j.id)
		out.problems.add(j.id, "", err)
	}
	switch {
	case envelope == nil, out.partial, j.byHand:
	case out.open() && j.closedAs != "":
		out.problems.add(j.id, "", errStillOpen)
	case out.open():
		out.problems.add(j.id, "", a.reportChange(ctx, j, envelope))
	case !j.onlyIfOpen:
		out.problems.add(j.id, "", a.announce(ctx, j, envelope))
	}
	return out
}

// read asks for a job's envelope. A completed one is taken even if a field, such as a label,
// cannot be decoded, since that must not cost it its files.
func (a *Archive) read(ctx context.Context, j job) (_ job, err error) {
	j.envelope, err = a.client.GetEnvelope(ctx, j.id)
	if e, ok := errors.AsType[*client.UnreadableError](err); ok {
		err = because{ReasonUnreadable, err}
		if e.Partial.Status = cmp.Or(e.Partial.Status, j.closedAs); e.Partial.Status == events.EnvelopeStatusCompleted {
			j.envelope, j.unread, err = e.Partial, err, nil
		}
	}
	return j, err
}

// store reads the envelope, and stores what a closed one has.
func (a *Archive) store(ctx context.Context, j job) (_ *client.Envelope, out outcome) {
	ctx, cancel := j.limit(ctx)
	defer cancel()
	var err error
	if j.envelope == nil {
		if j, err = a.read(ctx, j); err != nil {
			out.problems.add(j.id, "", err)
			return nil, out
		}
	}
	switch {
	case !j.envelope.Status.Final(), j.onlyIfOpen:
	case j.envelope.Status == events.EnvelopeStatusCompleted:
		out = a.keep(ctx, j)
	case j.closedAs == "":
		out.missed, err = a.layout.SetOnce(ctx, layout.Unsigned, j.id)
		out.problems.add(j.id, "", err)
	}
	out.status, out.partial = j.envelope.Status, j.unread != nil
	out.problems.add(j.id, "", j.unread)
	return j.envelope, out
}

// reopen makes Sync come back to a completed envelope.
func (a *Archive) reopen(ctx context.Context, id string) error {
	if _, err := a.layout.SetOnce(ctx, layout.Completed, id); err != nil {
		return err
	}
	return a.layout.Clear(ctx, layout.Stored, id)
}

// logOutcome leaves out the files' names, which are users' text and may be personal.
func (a *Archive) logOutcome(ctx context.Context, out outcome) {
	for _, p := range out.repaired {
		a.logger().WarnContext(ctx, "bb-sign archive repaired a file", "envelope_id", p.EnvelopeID, "reason", p.Reason)
	}
	for _, p := range weigh(out.manifest).Doubtful {
		a.logger().WarnContext(ctx, "bb-sign archive keeps a signed PDF that has no hash and no intact seal", "envelope_id", p.EnvelopeID, "error", p.Err)
	}
	for _, p := range out.problems {
		level := slog.LevelWarn
		if p.Reason == ReasonCertificatePending || p.Reason == ReasonPreparing {
			level = slog.LevelInfo
		}
		a.logger().Log(ctx, level, "bb-sign envelope is not fully archived", "envelope_id", p.EnvelopeID, "reason", p.Reason, "error", p.Err)
	}
}
