package events

import (
	"slices"
	"strconv"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// blanks lists required fields that decoded to their zero value. Each is either
// missing from the body or really blank, as an empty title is.
type blanks []string

func (b *blanks) add(blank bool, path string) {
	if blank {
		*b = append(*b, path)
	}
}

func blankFields(w *WebhookEvent, k kind) blanks {
	var b blanks
	b.add(w.APIVersion == "", "apiVersion")
	b.add(w.CreatedAt.IsZero(), "createdAt")
	d := &w.Data
	b.envelope(&d.Envelope)
	if slices.Contains(k.parts, "signer") {
		b.signer(d.Signer)
	}
	if slices.Contains(k.parts, "document") {
		b.restored(d.Document)
	}
	b.add(d.Retention != nil && d.Retention.DeletesAt.IsZero(), "data.retention.deletesAt")
	for i := range d.Documents {
		if doc := &d.Documents[i]; doc.DocumentID == "" || doc.Filename == "" {
			path := "data.documents." + strconv.Itoa(i)
			b.add(doc.DocumentID == "", path+".documentId")
			b.add(doc.Filename == "", path+".filename")
		}
	}
	if d.EvidenceCertificate != nil {
		b.certificate(d.EvidenceCertificate)
	}
	if d.AuditChainHead != nil {
		b.chainHead(d.AuditChainHead)
	}
	return b
}

func (b *blanks) envelope(e *WebhookEventEnvelope) {
	b.add(e.ID == "", "data.envelope.id")
	b.add(e.Title == "", "data.envelope.title")
	b.add(e.Status == "", "data.envelope.status")
	b.add(e.CreatedAt.IsZero(), "data.envelope.createdAt")
}

func (b *blanks) signer(s *WebhookEventSigner) {
	if b.add(s == nil, "data.signer"); s == nil {
		return
	}
	b.add(s.ID == "", "data.signer.id")
	b.add(s.Email == "", "data.signer.email")
	b.add(s.Name == "", "data.signer.name")
	b.add(s.SignOrder == 0, "data.signer.signOrder")
	b.add(s.Status == "", "data.signer.status")
}

func (b *blanks) restored(d *WebhookEventRestoredDocument) {
	if b.add(d == nil, "data.document"); d == nil {
		return
	}
	b.add(d.ID == "", "data.document.id")
	b.add(d.Kind == "", "data.document.kind")
	b.add(d.Outcome == "", "data.document.outcome")
	b.add(d.DownloadPath == "", "data.document.downloadPath")
}

func (b *blanks) certificate(c *WebhookEventEvidenceCertificate) {
	b.add(c.EvidenceID == "", "data.evidenceCertificate.evidenceId")
	b.add(c.SHA256 == "", "data.evidenceCertificate.sha256")
	b.add(c.AuditTrailSHA256 == "", "data.evidenceCertificate.auditTrailSha256")
	b.add(c.Language == "", "data.evidenceCertificate.language")
	b.add(c.DownloadPath == "", "data.evidenceCertificate.downloadPath")
}

func (b *blanks) chainHead(h *WebhookEventAuditChainHead) {
	c := &h.AuditCoverage
	b.add(h.Seq == 0, "data.auditChainHead.seq")
	b.add(h.Hash == "", "data.auditChainHead.hash")
	b.add(c.Level == "", "data.auditChainHead.auditCoverage.level")
	b.add(c.FullRows == 0, "data.auditChainHead.auditCoverage.fullRows")
	// Full coverage already says that there are no partial rows, and it is the
	// usual case, which must not cost a second pass.
	b.add(c.PartialRows == 0 && c.Level != CoverageLevelFull, "data.auditChainHead.auditCoverage.partialRows")
	b.add(c.Reasons == nil, "data.auditChainHead.auditCoverage.reasons")
}

// requirePresent returns a [*jsonx.Error] for the first of the blank fields that
// body lacks or has as null. An id must also not be empty.
func requirePresent(fields blanks, body []byte) error {
	present := jsonx.Present(body, fields...)
	for i, field := range fields {
		switch {
		case !present[i]:
			return &jsonx.Error{Field: field, Problem: "is missing"}
		case strings.HasSuffix(field, ".id"), strings.HasSuffix(field, "Id"):
			return &jsonx.Error{Field: field, Problem: "is empty"}
		}
	}
	return nil
}
