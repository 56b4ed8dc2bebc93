package api

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	evidenceLinkLife = 5 * time.Minute
	evidenceLanguage = "en"
)

// evidence has only a status until it is issued.
type evidence struct {
	status             events.EvidenceStatus
	id                 string
	issuedAt           time.Time
	certificate, trail *storage.Object
	head               wire.ChainHead
}

func (s *Service) settleEvidence(e *envelope) {
	if e.mishaps.CertificateFails {
		e.evidence.status = events.EvidenceStatusFailed
		return
	}
	trail, head := e.auditTrail()
	var text strings.Builder
	fmt.Fprintf(&text, "Evidence certificate\nFrom the bb-sign emulator. It has no legal value.\n\n%s\nEnvelope %s\nAudit chain %s\n\n", e.title, e.id, head.Hash)
	for _, p := range e.signers {
		fmt.Fprintf(&text, "%s <%s> signed at %s\n", p.name, p.email, p.signedAt.Format(time.RFC3339))
	}
	e.evidence = evidence{
		status: events.EvidenceStatusIssued, id: uuid.NewString(), issuedAt: s.clock.Now(), head: head,
		certificate: storage.NewObject(pdf.Page(text.String()), pdfType),
		trail:       storage.NewObject(trail, "application/json"),
	}
}

func (s *Service) completedEnvelope(id string) (*envelope, error) {
	e, err := s.envelope(id)
	if err != nil {
		return nil, err
	}
	return e, e.checkCompleted()
}

func (s *Service) evidenceStatus(e *envelope) events.EvidenceStatus {
	if e.evidence.status == events.EvidenceStatusIssued && s.isDeleted(e) {
		return events.EvidenceStatusExpired
	}
	return e.evidence.status
}

func (s session) GetEvidenceCertificate(id string) (wire.EvidenceCertificate, error) {
	e, err := s.completedEnvelope(id)
	if err != nil {
		return wire.EvidenceCertificate{}, err
	}
	switch v, status := &e.evidence, s.evidenceStatus(e); status {
	case events.EvidenceStatusIssued:
		return wire.EvidenceCertificate{
			Status: status, EvidenceID: &v.id, IssuedAt: &v.issuedAt, Language: new(evidenceLanguage),
			SHA256: &v.certificate.SHA256, AuditTrailSHA256: &v.trail.SHA256, ChainHead: &v.head,
			AuditCoverage: &wire.AuditCoverage{Level: events.CoverageLevelFull, FullRows: int32(v.head.Seq)},
		}, nil
	case events.EvidenceStatusFailed:
		return wire.EvidenceCertificate{Status: status, FailureReason: new("GENERATION_FAILED")}, nil
	default:
		return wire.EvidenceCertificate{Status: status}, nil
	}
}

func (s session) DownloadEvidenceCertificate(id string) (wire.EvidenceLinks, error) {
	e, err := s.completedEnvelope(id)
	if err != nil {
		return wire.EvidenceLinks{}, err
	}
	if status := s.evidenceStatus(e); status != events.EvidenceStatusIssued {
		return wire.EvidenceLinks{}, wire.Refuse(http.StatusConflict, wire.ErrorCodeEvidenceNotAvailable, "the certificate is %s", status)
	}
	s.audit(e, "EVIDENCE_DOWNLOADED", nil)
	v, until := e.evidence, s.linkEnd(e, evidenceLinkLife)
	return wire.EvidenceLinks{
		DownloadURL: s.bucket.Link(v.certificate, until), SHA256: v.certificate.SHA256,
		AuditTrailURL: s.bucket.Link(v.trail, until), AuditTrailSHA256: v.trail.SHA256,
		URLExpiresAt: until,
	}, nil
}
