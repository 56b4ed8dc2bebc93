package archive

import (
	"context"
	"errors"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Dispatch acts on a verified event, which makes an Archive a webhooks.Dispatcher.
// It stores files on envelope.completed, envelope.evidence_issued and
// document.restored, reports closed envelopes to [WithOnClosed], and has Sync watch
// the envelope of any other event.
//
// It returns an error only where a retry can help, because repeated failures make
// bb-sign disable the webhook. Anything else is logged and left to Sync.
func (a *Archive) Dispatch(ctx context.Context, event events.Event) error {
	switch e := event.(type) {
	case *events.EnvelopeCompleted:
		return a.onClosing(ctx, e.Envelope.ID, statementOf(e.Documents, e.EvidenceCertificate))
	case *events.EvidenceIssued:
		return a.onClosing(ctx, e.Envelope.ID, statementOf(e.Documents, e.EvidenceCertificate))
	case *events.EnvelopeCancelled:
		return a.onClosing(ctx, e.Envelope.ID, nil)
	case *events.EnvelopeExpired:
		return a.onClosing(ctx, e.Envelope.ID, nil)
	case *events.DocumentRestored:
		// Asking again for a restore that just failed would loop, so Sync does that.
		failed := e.Document.Outcome == events.RestoreOutcomeFailed && e.Document.Reason != events.RestoreFailureReasonDeleted
		if e.Document.Kind == events.DocumentKindOriginal || failed {
			return a.onProgress(ctx, e.Envelope.ID)
		}
		return a.onClosing(ctx, e.Envelope.ID, nil)
	case *events.EnvelopeSent:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.SignerViewed:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.SignerSigned:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.Malformed:
		if e.Type != events.TypeEnvelopeSent && e.Type != events.TypeSignerViewed && e.Type != events.TypeSignerSigned {
			return e
		}
	}
	return nil
}

// idOf is false for the made-up envelope that a test event may have.
func (a *Archive) idOf(ctx context.Context, envelopeID string) (string, bool) {
	id, err := cleanID(envelopeID)
	if err != nil {
		a.logger().WarnContext(ctx, "bb-sign event is not archived: its envelope id is not a UUID")
	}
	return id, err == nil
}

func (a *Archive) onProgress(ctx context.Context, envelopeID string) error {
	if id, ok := a.idOf(ctx, envelopeID); ok {
		return a.Track(ctx, id)
	}
	return nil
}

var errStillOpen = errors.New("the API still shows the envelope as open")

func (a *Archive) onClosing(ctx context.Context, envelopeID string, hashes statement) error {
	id, ok := a.idOf(ctx, envelopeID)
	if !ok {
		return nil
	}
	if a.client == nil {
		return errNoClient
	}
	if err := a.Track(ctx, id); err != nil {
		return err
	}
	if err := a.record(ctx, id, hashes); err != nil {
		return Problem{EnvelopeID: id, Reason: ReasonFailed, Err: err}
	}
	out := a.settle(ctx, id, nil)
	if out.open {
		out.problems.add(id, "", errStillOpen)
	}
	a.logProblems(ctx, out.problems)
	return out.problems.worthRetrying()
}
