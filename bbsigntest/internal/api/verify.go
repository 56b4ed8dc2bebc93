package api

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const sealVersion int32 = 1

// sealHash returns the part of the hash of p's signature that a seal shows.
func (p *signer) sealHash() string {
	return storage.Hash(fmt.Appendf(nil, "%s|%s|%d", p.envelope.id, p.id, p.signedAt.UnixMicro()))[:16]
}

func (s session) VerifyDocument(params wire.VerifyDocumentParams) (wire.SealVerification, error) {
	p := s.sealOwner(params.ID, params.H)
	if p == nil {
		return wire.SealVerification{Message: "No seal has this id and hash."}, nil
	}
	return wire.SealVerification{
		Valid: true, Message: "The seal is genuine.", EnvelopeID: &p.envelope.id,
		SignerName: &p.name, SignerEmail: &p.email, SignedAt: &p.signedAt, SealVersion: new(sealVersion),
	}, nil
}

// sealOwner finds the signer whose seal has this hash. bb-sign has a known defect:
// it finds none once the envelope is archived.
func (s *Service) sealOwner(envelopeID, hash string) *signer {
	if e := s.envelopes[envelopeID]; e != nil && !e.isArchived() {
		for _, p := range e.signers {
			if p.hasSigned() && strings.EqualFold(hash, p.sealHash()) {
				return p
			}
		}
	}
	return nil
}

func (s session) VerifyDocumentFile(f wire.File) (wire.FileVerification, error) {
	if err := s.fileChecks.admit(s.clock.Now()); err != nil {
		return wire.FileVerification{}, err
	}
	if len(f.Content) == 0 {
		return wire.FileVerification{}, wire.Invalid("the file is empty")
	}
	hash := storage.Hash(f.Content)
	d := s.signedCopy(hash)
	if d == nil || d.envelope.mishaps.CopiesForgotten {
		return wire.FileVerification{SHA256: hash}, nil
	}
	e := d.envelope
	return wire.FileVerification{
		Match: true, SHA256: hash, EnvelopeID: &e.id, DocumentID: &d.id, CompletedAt: &e.completedAt,
		SealCertFingerprint: new(storage.Hash(pdf.Certificate().Raw)),
		Signers: new(each(e.signers, func(p *signer) wire.VerifyFileSigner {
			return wire.VerifyFileSigner{Name: p.name, EmailMasked: mask(p.email), SignedAt: &p.signedAt, SealVersion: new(sealVersion)}
		})),
	}, nil
}

// signedCopy finds the document whose signed copy has this hash. It seals nothing,
// since nobody can hold a copy that has not been made.
func (s *Service) signedCopy(hash string) *document {
	for _, e := range s.timeline {
		for _, d := range e.documents {
			if d.signed != nil && d.signed.WasMadeWith(hash) {
				return d
			}
		}
	}
	return nil
}

func mask(email string) string {
	first, _ := utf8.DecodeRuneInString(email)
	return string(first) + "***" + email[strings.LastIndex(email, "@"):]
}
