package api

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const sealVersion int32 = 1

// sealHash returns the part of the hash of p's signature that a seal shows.
func (p *signer) sealHash() string {
	return storage.Hash(fmt.Appendf(nil, "%s|%s|%d", p.envelope.id, p.id, p.signedAt.UnixMicro()))[:16]
}

func (s session) VerifyDocument(params wire.VerifyDocumentParams) (wire.SealVerification, error) {
	p, ok := s.seals[params.ID]
	if !ok || !strings.EqualFold(params.H, p.sealHash()) {
		return wire.SealVerification{Message: "No seal has this id and hash."}, nil
	}
	return wire.SealVerification{
		Valid: true, Message: "The seal is genuine.", EnvelopeID: &p.envelope.id,
		SignerName: &p.name, SignerEmail: &p.email, SignedAt: &p.signedAt, SealVersion: new(sealVersion),
	}, nil
}

func (s session) VerifyDocumentFile(f wire.File) (wire.FileVerification, error) {
	if err := s.fileChecks.admit(s.clock.Now()); err != nil {
		return wire.FileVerification{}, err
	}
	if len(f.Content) == 0 {
		return wire.FileVerification{}, wire.Invalid("the file is empty")
	}
	hash := storage.Hash(f.Content)
	d, ok := s.signedCopies[hash]
	if !ok {
		return wire.FileVerification{SHA256: hash}, nil
	}
	e := d.envelope
	return wire.FileVerification{
		Match: true, SHA256: hash, EnvelopeID: &e.id, DocumentID: &d.id, CompletedAt: &e.completedAt,
		Signers: new(each(e.signers, func(p *signer) wire.VerifyFileSigner {
			return wire.VerifyFileSigner{Name: p.name, EmailMasked: mask(p.email), SignedAt: &p.signedAt, SealVersion: new(sealVersion)}
		})),
	}, nil
}

func mask(email string) string {
	first, _ := utf8.DecodeRuneInString(email)
	return string(first) + "***" + email[strings.LastIndex(email, "@"):]
}
