package api

import (
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// announceBy is how long envelope.completed waits for the certificate.
const announceBy = 2 * time.Hour

// complete does what follows an envelope's last signature.
func (s *Service) complete(e *envelope, last *signer) {
	e.evidence.status = events.EvidenceStatusPending
	if e.mishaps.SealingFails {
		e.stampFailure = &wire.EnvelopeStampFailure{Code: wire.StampFailureCodeSignatureImageUnsafe, SignerID: last.id, Attempts: 3, FailedAt: e.completedAt}
	} else {
		s.after(e.mishaps.CopiesDelay, func() { s.makeSignedCopies(e) })
	}
	s.after(e.mishaps.CertificateDelay, func() { s.settleEvidence(e) })
	if !e.announced {
		s.after(announceBy, func() { s.announce(e) })
	}
}

// announce raises envelope.completed, once.
func (s *Service) announce(e *envelope) {
	if e.announced {
		return
	}
	e.announced = true
	s.raise(events.TypeEnvelopeCompleted, func() wire.WebhookEventData {
		data := e.notice()
		data.Retention = new(wire.WebhookEventRetention(s.retention(e)))
		return data
	})
}

func (s *Service) makeSignedCopies(e *envelope) {
	now := s.clock.Now()
	marks := each(e.signers, func(p *signer) string { return fmt.Sprintf("Seal id=%s h=%s", e.id, p.sealHash()) })
	for _, d := range e.documents {
		notes := append([]string{"Signed in the bb-sign emulator. Document " + d.id}, marks...)
		object := storage.NewObject(pdfType, func() []byte { return s.settings.Seal(pdf.Annotate(d.original.Content(), notes...), now) })
		d.signed = &file{Object: object, document: d, kind: events.DocumentKindSigned, since: e.completedAt}
	}
}

func (e *envelope) hasSignedCopies() bool {
	return e.isCompleted() && e.documents[0].signed != nil
}

func (e *envelope) signedCopiesStatus() events.SignedDocumentsStatus {
	if e.hasSignedCopies() {
		return events.SignedDocumentsStatusReady
	}
	return events.SignedDocumentsStatusPreparing
}
