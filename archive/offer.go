package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
)

// An offer is what bb-sign says of an envelope's files. Asking for it adds nothing to the
// audit trail.
type offer struct {
	documents    map[string]client.Document // by Item.key
	documentsErr error                      // nil only if documents has them all
	obstacles    map[string]error           // why a listed document has no link
	certificate  client.EvidenceCertificate
	evidenceErr  error
}

// ask asks bb-sign about the files that are not both proven and on a receipt.
func ask(ctx context.Context, c *client.Client, envelope *client.Envelope, h *holdings) (o offer) {
	unsettled := func(e *entry) bool {
		found := assess(e.facts)
		return found.standing != proven || !slices.ContainsFunc(e.kept, func(f File) bool { return f.SHA256 == found.file.SHA256 })
	}
	var calls sync.WaitGroup
	if signed := h.signed(); len(signed) < documentCount(envelope) || slices.ContainsFunc(signed, unsettled) {
		calls.Go(func() { o.askDocuments(ctx, c, h.id) })
	}
	if slices.ContainsFunc(h.evidence(), unsettled) {
		calls.Go(func() { o.certificate, o.evidenceErr = askEvidence(ctx, c, h.id) })
	}
	calls.Wait()
	if o.documentsErr == nil && len(o.documents) < documentCount(envelope) {
		o.documentsErr = fmt.Errorf("the API lists %d of %d documents: %w", len(o.documents), documentCount(envelope), client.ErrNotReady)
	}
	return o
}

func documentCount(e *client.Envelope) int { return max(int(e.DocumentCount), 1) }

func (o *offer) askDocuments(ctx context.Context, c *client.Client, id string) {
	var listed []client.Document
	listed, o.documentsErr = c.ListEnvelopeDocuments(ctx, id)
	// An envelope that was read before the sealing does not show that it failed.
	sealFailure := sync.OnceValue(func() *client.EnvelopeStampFailure {
		latest, err := c.GetEnvelope(ctx, id)
		if unreadable, ok := errors.AsType[*client.UnreadableError](err); ok {
			latest = unreadable.Partial
		} else if err != nil {
			return nil
		}
		return latest.StampFailure
	})
	o.documents, o.obstacles = map[string]client.Document{}, map[string]error{}
	for _, doc := range listed {
		key := Item{DocumentID: doc.ID}.key()
		o.documents[key] = doc
		if doc.SignedURL != "" {
			continue
		}
		_, err := c.DownloadSigned(ctx, id, doc, io.Discard) // with no link, this only says why
		if errors.Is(err, client.ErrNotReady) && sealFailure() != nil {
			err = because{ReasonSealFailed, fmt.Errorf("bb-sign could not seal the document (%q): ask its support", sealFailure().Code)}
		}
		o.obstacles[key] = err
	}
}

// askEvidence returns an error unless the certificate is issued.
func askEvidence(ctx context.Context, c *client.Client, id string) (none client.EvidenceCertificate, _ error) {
	status, err := c.GetEvidenceCertificate(ctx, id)
	switch {
	case err != nil:
		return none, evidenceRefusal(err)
	case status.Status == events.EvidenceStatusIssued:
		return *status, nil
	}
	reason := map[events.EvidenceStatus]Reason{
		events.EvidenceStatusFailed:      ReasonCertificateFailed,
		events.EvidenceStatusUnavailable: ReasonCertificateUnavailable,
		events.EvidenceStatusExpired:     ReasonDeleted,
	}[status.Status]
	return none, because{cmp.Or(reason, ReasonCertificatePending), fmt.Errorf("the certificate's status is %q", status.Status)}
}

// evidenceRefusal explains an error of either evidence call, for an envelope that could be read.
func evidenceRefusal(err error) error {
	switch {
	case errors.Is(err, client.ErrNotFound): // which is bb-sign's answer to a role that is too low
		return because{ReasonNotPermitted, fmt.Errorf("%w: evidence needs the auditor role or above", client.ErrNotPermitted)}
	case errors.Is(err, client.ErrNotReady):
		return because{ReasonCertificatePending, err}
	}
	return err
}

// addTo gives the listed documents their entries and names, and the evidence files what bb-sign
// says of them.
func (o offer) addTo(h *holdings, envelope *client.Envelope) {
	if o.documentsErr == nil {
		h.dropInvented(o.documents)
	}
	for _, doc := range o.documents {
		h.entry(Item{Kind: KindSigned, DocumentID: doc.ID, OriginalName: doc.Filename})
	}
	// In the order of their ids, every process gives the same names whatever order the API chose.
	var unnamed []*entry
	var given []string
	taken := []string{ManifestName, CertificateName, AuditTrailName}
	for _, e := range h.signed() {
		if _, listed := o.documents[e.key()]; e.Name != "" {
			taken = append(taken, e.Name)
		} else if listed {
			unnamed, given = append(unnamed, e), append(given, e.OriginalName)
		}
	}
	for i, name := range filenames.ForPDFs(given, taken...) {
		unnamed[i].Name = name
	}
	hashes := map[Kind]string{KindCertificate: o.certificate.SHA256, KindAuditTrail: o.certificate.AuditTrailSHA256}
	for _, e := range h.evidence() {
		e.offered, e.archived = strings.ToLower(hashes[e.Kind]), envelope.Archived
	}
}

// obstacle returns why a file cannot be downloaded now, or nil if it may.
func (o offer) obstacle(e *entry) error {
	_, listed := o.documents[e.key()]
	switch {
	case e.unread != nil: // it may be sound, so it must not be replaced
		return e.unread
	case e.Kind != KindSigned:
		return o.evidenceErr
	case !listed:
		return cmp.Or(o.documentsErr, fmt.Errorf("the API does not list document %s: %w", e.DocumentID, client.ErrNotFound))
	}
	return o.obstacles[e.key()]
}
