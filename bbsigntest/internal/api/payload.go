package api

import (
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func (s *Service) raise(t events.Type, data func() wire.WebhookEventData) {
	s.publish(t, func() wire.WebhookEvent { return wire.NewEvent(t, s.clock.Now(), data()) })
}

func (e *envelope) path() string { return "/api/v1/envelopes/" + e.id }

func (e *envelope) documentsPath() string { return e.path() + "/documents" }

func (e *envelope) eventData() wire.WebhookEventData {
	return wire.WebhookEventData{Envelope: wire.WebhookEventEnvelope{
		ID: e.id, Title: e.title, Status: e.status, CreatedAt: e.createdAt, ExpiresAt: orNull(e.expiresAt),
	}}
}

func (p *signer) eventData() wire.WebhookEventData {
	data := p.envelope.eventData()
	data.Signer = &wire.WebhookEventSigner{ID: p.id, Email: p.email, Name: p.name, SignOrder: p.order, Status: p.status, SignedAt: orNull(p.signedAt)}
	if p.hasSigned() {
		data.Signer.AuthMethod = new("EMAIL_LINK")
		if p.envelope.otpRequired {
			data.Signer.AuthMethod = new("EMAIL_LINK_OTP")
		}
	}
	return data
}

// notice is the data that envelope.completed and envelope.evidence_issued share.
func (e *envelope) notice() wire.WebhookEventData {
	data := e.eventData()
	data.DocumentsPath = new(e.documentsPath())
	data.Documents = new(each(e.documents, func(d *document) wire.WebhookEventDocument {
		out := wire.WebhookEventDocument{DocumentID: d.id, Filename: d.filename, OriginalSHA256: d.recordedHash()}
		if d.signed != nil {
			out.SignedSHA256 = new(d.signed.SHA256())
		}
		return out
	}))
	data.SignedDocumentsStatus = new(e.signedCopiesStatus())

	v := e.evidence
	data.EvidenceStatus = &v.status
	if v.status == events.EvidenceStatusIssued {
		data.EvidenceCertificate = &wire.WebhookEventEvidenceCertificate{
			EvidenceID: v.id, SHA256: v.certificate.SHA256(), AuditTrailSHA256: v.trail.SHA256(),
			Language: evidenceLanguage, DownloadPath: e.path() + "/evidence-certificate/download",
		}
		data.AuditChainHead = &wire.WebhookEventAuditChainHead{
			Seq: v.head.Seq, Hash: v.head.Hash,
			AuditCoverage: wire.WebhookEventAuditCoverage{Level: events.CoverageLevelFull, FullRows: int32(v.head.Seq), Reasons: []string{}},
		}
	}
	return data
}
