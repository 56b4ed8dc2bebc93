package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// linkHasRunOut reports whether p's link is too old. One who has signed keeps it for good.
func (s *Service) linkHasRunOut(p *signer) bool {
	return !p.hasSigned() && s.clock.Now().Sub(p.notifiedAt).Hours() >= float64(p.envelope.linkTTLHours)
}

// holder finds the signer of a link.
func (s *Service) holder(token string) (*signer, error) {
	p, ok := s.links[token]
	if !ok || s.linkHasRunOut(p) {
		return nil, wire.NotFound("the signing link does not exist or has expired")
	}
	return p, nil
}

// nextSigner finds the signer of a link, if they can sign now.
func (s *Service) nextSigner(token string) (*signer, error) {
	p, err := s.holder(token)
	if err != nil {
		return nil, err
	}
	return p, s.checkTurn(p)
}

// reader finds the signer of a link, if they may see the documents.
func (s *Service) reader(token string) (*signer, error) {
	p, err := s.nextSigner(token)
	if p != nil && p.hasSigned() {
		return p, nil
	}
	return p, err
}

func (s session) GetSigningAccess(token string) (wire.SigningAccess, error) {
	p, err := s.reader(token)
	if err != nil {
		return wire.SigningAccess{}, err
	}
	e := p.envelope
	return wire.SigningAccess{
		EnvelopeID: e.id, EnvelopeTitle: e.title, SignerName: p.name, SignerEmail: p.email,
		RequiresOTP: e.otpRequired, AlreadySigned: p.hasSigned(),
		Documents: each(e.documents, func(d *document) wire.DocumentInfo {
			return wire.DocumentInfo{
				ID: d.id, Filename: d.filename, DownloadURL: s.link(d.original), SHA256: d.recordedHash(),
				SignaturePlacements: p.placements(d),
			}
		}),
	}, nil
}

func (s session) RecordDocumentOpened(token string) error {
	p, err := s.reader(token)
	if err != nil {
		return err
	}
	s.view(p)
	return nil
}

func (s session) RecordDocumentClosed(token string, req wire.ViewClosedRequest) error {
	p, err := s.reader(token)
	if err != nil {
		return err
	}
	if req.DurationMs < 0 {
		return wire.Invalid("durationMs must not be negative")
	}
	s.audit(p.envelope, "DOCUMENT_CLOSED", p)
	return nil
}

func (s session) SubmitSignature(token string, req wire.SignRequest) (wire.SignResult, error) {
	if err := s.signings.admit(s.clock.Now()); err != nil {
		return wire.SignResult{}, err
	}
	p, err := s.nextSigner(token)
	if err != nil {
		return wire.SignResult{}, err
	}
	e := p.envelope
	if err := cmp.Or(checkImage(req.SignatureImage), checkMethod(req.SignatureMethod), e.checkHashes(req.DocumentHashes)); err != nil {
		return wire.SignResult{}, err
	}
	if err := s.checkIdentity(p, req); err != nil {
		return wire.SignResult{}, err
	}
	s.sign(p)
	result := wire.SignResult{EnvelopeID: e.id, Completed: e.isCompleted(), Message: "Your signature is recorded.", SignedDocumentURLs: map[string]string{}}
	for _, signed := range s.signedLinks(e) {
		result.SignedDocumentURLs[signed.ID] = signed.SignedDownloadURL
	}
	return result, nil
}

func (s session) GetSignedCopy(token string) (wire.SignedCopy, error) {
	p, err := s.holder(token)
	if err != nil {
		return wire.SignedCopy{}, err
	}
	e := p.envelope
	if err := e.checkCompleted(); err != nil {
		return wire.SignedCopy{}, err
	}
	if s.isDeleted(e.completedAt) {
		return wire.SignedCopy{}, e.deleted()
	}
	out := wire.SignedCopy{
		EnvelopeID: e.id, EnvelopeTitle: e.title, SignerName: p.name,
		Documents: s.signedLinks(e), DeletesAt: new(s.retention(e).DeletesAt),
	}
	out.SignedDocumentsReady = len(out.Documents) == len(e.documents)
	if e.hasSignedCopies() {
		out.Archived = !out.SignedDocumentsReady
		out.RestoreInProgress = slices.ContainsFunc(e.documents, func(d *document) bool { return d.signed.restore != nil })
		out.AvailableUntil = s.availableUntil(e.documents[0].signed)
	}
	return out, nil
}

func (s session) RestoreSignedCopy(token string) (wire.RestoreResult, error) {
	p, err := s.holder(token)
	if err != nil {
		return wire.RestoreResult{}, err
	}
	if err := cmp.Or(p.restores.admit(s.clock.Now()), p.envelope.checkCompleted()); err != nil {
		return wire.RestoreResult{}, err
	}
	return s.restore(p.envelope, each(p.envelope.documents, func(d *document) *file { return d.signed })...)
}

// signedLinks returns the signed copies that can be downloaded now.
func (s session) signedLinks(e *envelope) []wire.SignedDocumentInfo {
	links := []wire.SignedDocumentInfo{}
	for _, d := range e.documents {
		if link := s.link(d.signed); link != "" {
			links = append(links, wire.SignedDocumentInfo{ID: d.id, Filename: d.filename, SignedDownloadURL: link})
		}
	}
	return links
}

func (e *envelope) checkCompleted() error {
	if !e.isCompleted() {
		return wire.Refuse(http.StatusConflict, wire.ErrorCodeEnvelopeNotCompleted, "envelope %s is %s", e.id, e.status)
	}
	return nil
}
