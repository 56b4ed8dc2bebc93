package api

import (
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Mishaps is what will go wrong with an envelope.
type Mishaps struct {
	CopiesDelay, CertificateDelay                      time.Duration
	SealingFails, CertificateFails, CertificateOmitted bool
	RestoreFails, CopiesForgotten                      bool
}

// Spoil plans mishaps for an envelope in any state.
func (s *Service) Spoil(envelopeID string, plan func(*Mishaps)) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		plan(&e.mishaps)
		return nil
	})
}

// SpoilCompletion plans mishaps for an envelope that is yet to complete.
func (s *Service) SpoilCompletion(envelopeID string, plan func(*Mishaps)) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		if !e.isOpen() {
			return e.tooLateToSpoil()
		}
		plan(&e.mishaps)
		return nil
	})
}

// FailCertificate has the next making of an envelope's certificate fail: the first, or a reissue.
func (s *Service) FailCertificate(envelopeID string) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		if !e.isOpen() && e.evidence.status != events.EvidenceStatusFailed {
			return e.tooLateToSpoil()
		}
		e.mishaps.CertificateFails = true
		return nil
	})
}

func (e *envelope) tooLateToSpoil() error {
	return fmt.Errorf("%w, and the fault must be set before its last signature", e.wrongState())
}

// DropUnknownLabels has envelopes lose a label whose key does not exist, instead of being refused.
func (s *Service) DropUnknownLabels() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropUnknownLabels = true
}

// DelayNextHash leaves one more upload without a hash until the hourly job.
func (s *Service) DelayNextHash() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lateHashes++
}
