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

// ask asks bb-sign about the files that are not both stored and on record.
func ask(ctx context.Context, c *client.Client, envelope *client.Envelope, h *holdings) (o offer) {
	unsettled := func(e *entry) bool {
		f := h.facts(e)
		return e.keptAs(f.stored) == nil || !f.proven() || f.doubtful()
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
		if latest, err := c.GetEnvelope(ctx, id); err == nil {
			return latest.StampFailure
		}
		return nil
	})
	o.documents, o.obstacles = map[string]client.Document{}, map[string]error{}
	for _, doc := range listed {
		key := Item{DocumentID: doc.ID}.key()
		if o.documents[key] = doc; doc.SignedURL != "" {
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

// evidenceHash is the hash that the certificate's status gives for an evidence file, or "".
func (o offer) evidenceHash(kind Kind) string {
	return strings.ToLower(map[Kind]string{KindCertificate: o.certificate.SHA256, KindAuditTrail: o.certificate.AuditTrailSHA256}[kind])
}

// addTo gives the listed documents their entries and names, and the evidence files their hashes.
func (o offer) addTo(h *holdings) {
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
	for _, e := range h.evidence() {
		if hash := o.evidenceHash(e.Kind); hash != "" && h.facts(e).rank != EvidenceHash {
			e.vouched = []string{hash}
		}
	}
}

// obstacle returns why bb-sign cannot give a file with trusted content now, or nil if it may.
func (o offer) obstacle(item Item, trusted []string) error {
	if item.Kind != KindSigned {
		if hash := o.evidenceHash(item.Kind); hash != "" && !slices.Contains(trusted, hash) {
			return mismatch(hash, trusted)
		}
		return o.evidenceErr
	}
	if _, listed := o.documents[item.key()]; !listed {
		return cmp.Or(o.documentsErr, fmt.Errorf("the API does not list document %s: %w", item.DocumentID, client.ErrNotFound))
	}
	return o.obstacles[item.key()]
}

func mismatch(got string, want []string) error {
	return fmt.Errorf("%w: got %s, want %s", client.ErrHashMismatch, got, cmp.Or(strings.Join(want, " or "), "a copy with an intact seal"))
}
