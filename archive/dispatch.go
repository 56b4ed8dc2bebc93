package archive

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
)

// closesAs has, for each type of event, the final status that it shows the envelope to
// have. For the others it is "", and Sync watches the envelope.
var closesAs = map[events.Type]events.EnvelopeStatus{
	events.TypeEnvelopeSent:           "",
	events.TypeSignerViewed:           "",
	events.TypeSignerSigned:           "",
	events.TypeEnvelopeCancelled:      events.EnvelopeStatusCancelled,
	events.TypeEnvelopeExpired:        events.EnvelopeStatusExpired,
	events.TypeEnvelopeCompleted:      events.EnvelopeStatusCompleted,
	events.TypeEnvelopeEvidenceIssued: events.EnvelopeStatusCompleted,
	events.TypeDocumentRestored:       events.EnvelopeStatusCompleted,
}

// maxPatience is how long an event waits for its files, and then for its callback, when Run
// can take over. bb-sign calls 30 seconds too long for a delivery.
const maxPatience = 8 * time.Second

// Dispatch acts on a verified event, which makes an Archive a webhooks.Dispatcher.
// It stores files on envelope.completed, envelope.evidence_issued and
// document.restored, calls [WithOnClosed] and [WithOnChange], and has Sync watch
// the envelope of any other event.
//
// Repeated failures make bb-sign disable the webhook. So while [Archive.Run] is active,
// Dispatch fails only if the store cannot record the envelope's id and hashes, and Run
// finishes what Dispatch could not. With no Run, it fails wherever a retry can help.
func (a *Archive) Dispatch(ctx context.Context, event events.Event) error {
	n, err := noticeOf(event)
	if err != nil || n.envelopeID == "" {
		return err
	}
	id, err := cleanID(n.envelopeID)
	if err != nil { // a test event may have a made-up envelope
		a.logger().WarnContext(ctx, "bb-sign event is not archived: its envelope id is not a UUID")
		return nil
	}
	j := job{id: id, closedAs: n.closedAs, onlyIfOpen: n.closedAs == ""}
	var unrecorded problems
	unrecorded.add(id, "", a.record(ctx, id, n))
	if j.onlyIfOpen && a.onChange == nil {
		return unrecorded.worthRetrying()
	}
	if a.client == nil {
		return errNoClient
	}

	if a.retries.active() {
		j.patience = maxPatience
		if deadline, ok := ctx.Deadline(); ok {
			j.patience = min(j.patience, time.Until(deadline)/3)
		}
	}
	out := a.visit(ctx, j)
	out.problems = append(unrecorded, out.problems...)
	a.logOutcome(ctx, out)
	if j.patience != 0 && unrecorded == nil && !out.unmarked {
		return nil
	}
	return out.problems.worthRetrying()
}

// record makes durable what only the event can tell. A signed copy's hash comes nowhere else.
func (a *Archive) record(ctx context.Context, id string, n notice) error {
	switch n.closedAs {
	case "":
		_, err := a.layout.SetOnce(ctx, layout.Known, id)
		return err
	case events.EnvelopeStatusCompleted:
		return a.layout.AddStatement(ctx, id, n.hashes) // an empty one still shows that an event came
	}
	return a.layout.Set(ctx, layout.Unsigned, id)
}

// A notice is what the archive needs of an event.
type notice struct {
	envelopeID string // "" if the event is of no concern
	closedAs   events.EnvelopeStatus
	hashes     layout.Statement
}

func noticeOf(event events.Event) (notice, error) {
	envelope, _ := events.EnvelopeOf(event)
	n := notice{envelopeID: envelope.ID, hashes: layout.Statement{}}
	switch e := event.(type) {
	case *events.Unknown:
		return notice{}, nil
	case *events.EnvelopeCompleted:
		n.addHashes(e.Documents, e.EvidenceCertificate)
	case *events.EvidenceIssued:
		n.addHashes(e.Documents, e.EvidenceCertificate)
	case *events.DocumentRestored:
		// Asking again for a restore that just failed would loop, so Sync does that.
		failed := e.Document.Outcome == events.RestoreOutcomeFailed && e.Document.Reason != events.RestoreFailureReasonDeleted
		if e.Document.Kind == events.DocumentKindOriginal || failed {
			return n, nil
		}
	}
	meta := event.Metadata()
	n.closedAs = closesAs[meta.Type]
	malformed, isMalformed := event.(*events.Malformed)
	if isMalformed || len(meta.Skipped) > 0 {
		n.salvage(meta.Raw)
	}
	if isMalformed && n.envelopeID == "" && n.closedAs != "" {
		return n, malformed
	}
	return n, nil
}

// salvage reads what it can from an event with a broken part, since a retry would bring
// the same bytes. encoding/json skips a value of the wrong type, and goes on.
func (n *notice) salvage(raw []byte) {
	var body struct {
		Data struct {
			Envelope  struct{ ID string }
			Documents []struct{ DocumentID, SignedSHA256 string }
		}
	}
	_ = json.Unmarshal(raw, &body)
	n.envelopeID = body.Data.Envelope.ID
	for _, d := range body.Data.Documents {
		n.addHash(d.DocumentID, d.SignedSHA256)
	}
}

func (n *notice) addHashes(documents []events.WebhookEventDocument, evidence *events.WebhookEventEvidenceCertificate) {
	for _, d := range documents {
		n.addHash(d.DocumentID, d.SignedSHA256)
	}
	if evidence != nil {
		n.addHash(string(KindCertificate), evidence.SHA256)
		n.addHash(string(KindAuditTrail), evidence.AuditTrailSHA256)
	}
}

func (n *notice) addHash(key, hash string) {
	if hash = confirm.Hash(hash); key != "" && hash != "" {
		n.hashes[strings.ToLower(key)] = hash
	}
}
