package archive

import (
	"context"
	"errors"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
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
		return a.onClosing(ctx, e.Envelope.ID, markCompleted, statementOf(e.Documents, e.EvidenceCertificate)).worthRetrying()
	case *events.EvidenceIssued:
		return a.onClosing(ctx, e.Envelope.ID, markCompleted, statementOf(e.Documents, e.EvidenceCertificate)).worthRetrying()
	case *events.EnvelopeCancelled:
		return a.onClosing(ctx, e.Envelope.ID, markKnown, nil).worthRetrying()
	case *events.EnvelopeExpired:
		return a.onClosing(ctx, e.Envelope.ID, markKnown, nil).worthRetrying()
	case *events.DocumentRestored:
		// Asking again for a restore that just failed would loop, so Sync does that.
		failed := e.Document.Outcome == events.RestoreOutcomeFailed && e.Document.Reason != events.RestoreFailureReasonDeleted
		if e.Document.Kind == events.DocumentKindOriginal || failed {
			return a.onProgress(ctx, e.Envelope.ID)
		}
		return a.onClosing(ctx, e.Envelope.ID, markKnown, nil).worthRetrying()
	case *events.EnvelopeSent:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.SignerViewed:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.SignerSigned:
		return a.onProgress(ctx, e.Envelope.ID)
	case *events.Malformed:
		return a.onMalformed(ctx, e)
	}
	return nil
}

// onMalformed reads only the parts that an archive needs, since a retry brings the same
// bytes. It acknowledges a closing event if those were enough.
func (a *Archive) onMalformed(ctx context.Context, e *events.Malformed) error {
	subject, idErr := dataOf[struct{ Envelope struct{ ID string } }](e.Raw)
	notice, hashesErr := dataOf[struct {
		Documents           []events.WebhookEventDocument
		EvidenceCertificate *events.WebhookEventEvidenceCertificate
	}](e.Raw)
	id, known := subject.Envelope.ID, markKnown
	switch e.Type {
	case events.TypeEnvelopeSent, events.TypeSignerViewed, events.TypeSignerSigned:
		return a.onProgress(ctx, id)
	case events.TypeEnvelopeCompleted, events.TypeEnvelopeEvidenceIssued:
		known = markCompleted
	}
	problems := a.onClosing(ctx, id, known, statementOf(notice.Documents, notice.EvidenceCertificate))
	if idErr != nil || hashesErr != nil || id == "" || len(problems) > 0 {
		return e
	}
	return nil
}

func dataOf[T any](raw []byte) (T, error) {
	var body struct{ Data T }
	err := jsonx.Unmarshal(raw, &body)
	return body.Data, err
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

// onClosing goes on when the store fails, so that the application is still told.
func (a *Archive) onClosing(ctx context.Context, envelopeID string, known mark, hashes statement) (ps problems) {
	id, ok := a.idOf(ctx, envelopeID)
	if !ok {
		return nil
	}
	if a.client == nil {
		ps.add(id, "", errNoClient)
		return ps
	}
	ps.add(id, "", a.mark(ctx, known, id))
	ps.add(id, "", a.record(ctx, id, hashes))
	out := a.settle(ctx, id, nil)
	if ps = append(ps, out.problems...); out.open {
		ps.add(id, "", errStillOpen)
	}
	a.logProblems(ctx, ps)
	return ps
}
