package api

import (
	"cmp"
	"errors"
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
	maxReissues      = 3
	reissuePeriod    = 30 * day
)

type evidence struct {
	status   events.EvidenceStatus
	failedAt time.Time // the first time
	reissues int

	// The rest is set when it is issued.
	id                 string
	issuedAt           time.Time
	certificate, trail *storage.Object
	head               wire.ChainHead
}

// settleEvidence ends the making of a certificate, and tells the subscribers.
func (s *Service) settleEvidence(e *envelope) {
	switch v := &e.evidence; {
	case e.mishaps.CertificateOmitted:
		v.status = events.EvidenceStatusUnavailable
	case e.mishaps.CertificateFails, e.mishaps.SealingFails:
		e.mishaps.CertificateFails = false
		v.status, v.failedAt = events.EvidenceStatusFailed, cmp.Or(v.failedAt, s.clock.Now())
	default:
		s.issueEvidence(e)
		if e.announced {
			s.raise(events.TypeEnvelopeEvidenceIssued, e.notice)
		}
	}
	s.announce(e)
}

// ReissueCertificate does what bb-sign's staff can do about a failed certificate.
func (s *Service) ReissueCertificate(envelopeID string) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		switch v := &e.evidence; {
		case v.status != events.EvidenceStatusFailed:
			return fmt.Errorf("the certificate of envelope %s has not failed", e.id)
		case v.reissues == maxReissues:
			return fmt.Errorf("the certificate has been reissued %d times already", maxReissues)
		case s.clock.Now().Sub(v.failedAt) > reissuePeriod:
			return errors.New("the certificate failed over 30 days ago")
		case e.isArchived():
			return fmt.Errorf("envelope %s is archived", e.id)
		}
		e.evidence.reissues++
		s.settleEvidence(e)
		return nil
	})
}

func (s *Service) issueEvidence(e *envelope) {
	trail, head := e.auditTrail()
	var text strings.Builder
	fmt.Fprintf(&text, "Evidence certificate\nFrom the bb-sign emulator. It has no legal value.\n\n%s\nEnvelope %s\nAudit chain %s\n\n", e.title, e.id, head.Hash)
	for _, p := range e.signers {
		fmt.Fprintf(&text, "%s <%s> signed at %s\n", p.name, p.email, p.signedAt.Format(time.RFC3339))
	}
	now := s.clock.Now()
	e.evidence = evidence{
		status: events.EvidenceStatusIssued, id: uuid.NewString(), issuedAt: now, head: head,
		certificate: storage.NewObject(pdfType, func() []byte { return s.settings.Seal(pdf.Page(text.String()), now) }),
		trail:       storage.NewObject("application/json", func() []byte { return trail }),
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
	if e.evidence.status == events.EvidenceStatusIssued && s.isDeleted(e.evidence.issuedAt) {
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
			SHA256: new(v.certificate.SHA256()), AuditTrailSHA256: new(v.trail.SHA256()), ChainHead: &v.head,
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
	v, until := e.evidence, s.linkEnd(e.evidence.issuedAt, evidenceLinkLife)
	return wire.EvidenceLinks{
		DownloadURL: s.storage + s.bucket.Link(v.certificate, until), SHA256: v.certificate.SHA256(),
		AuditTrailURL: s.storage + s.bucket.Link(v.trail, until), AuditTrailSHA256: v.trail.SHA256(),
		URLExpiresAt: until,
	}, nil
}
