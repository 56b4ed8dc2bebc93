package api

import (
	"fmt"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Mishaps is what will go wrong with an envelope.
type Mishaps struct {
	CopiesDelay, CertificateDelay                      time.Duration
	SealingFails, CertificateFails, CertificateOmitted bool
	RestoreFails, CopiesForgotten                      bool
}

func (m Mishaps) describe() (set []string) {
	for words, isSet := range map[string]bool{
		"late signed copies": m.CopiesDelay > 0, "late certificate": m.CertificateDelay > 0,
		"failing sealing": m.SealingFails, "failing certificate": m.CertificateFails, "no certificate": m.CertificateOmitted,
		"failing restore": m.RestoreFails, "unknown to verify-by-file": m.CopiesForgotten,
	} {
		if isSet {
			set = append(set, words)
		}
	}
	slices.Sort(set)
	return set
}

// EnvelopeState is an envelope's mishaps, and what has come of them.
type EnvelopeState struct {
	SignedCopies events.SignedDocumentsStatus
	Certificate  events.EvidenceStatus
	Faults       []string
}

// EnvelopeState returns an envelope's mishaps, and what has come of them.
func (s *Service) EnvelopeState(envelopeID string) (state EnvelopeState, err error) {
	err = s.withEnvelope(envelopeID, func(e *envelope) error {
		state.Faults = e.mishaps.describe()
		if e.isCompleted() {
			state.SignedCopies, state.Certificate = e.signedCopiesStatus(), s.evidenceStatus(e)
		}
		return nil
	})
	return state, err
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
