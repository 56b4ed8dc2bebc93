package api

import (
	"cmp"
	"math"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const defaultLinkTTLHours = 72

func (s session) CreateEnvelope(req wire.CreateEnvelopeRequest) (wire.Envelope, error) {
	documents, err := s.findUploads(req.DocumentIDs)
	if err != nil {
		return wire.Envelope{}, err
	}
	e, err := s.create(uuid.NewString(), req, documents)
	if err != nil {
		return wire.Envelope{}, err
	}
	return s.describe(e), nil
}

// create adds a draft, or changes nothing.
func (s *Service) create(id string, req wire.CreateEnvelopeRequest, documents []*document) (*envelope, error) {
	workspace, err := s.workspace(req.WorkspaceID)
	if err := cmp.Or(s.checkDraft(req), err); err != nil {
		return nil, err
	}
	labels, err := s.storedLabels(req.Labels)
	if err != nil {
		return nil, err
	}
	e := &envelope{
		id: id, title: req.Title, lowerTitle: strings.ToLower(req.Title), foldedTitle: fold(req.Title), message: req.Message,
		status: events.EnvelopeStatusDraft, workspace: workspace, labels: labels,
		placements: req.SignaturePlacements, sequential: req.SequentialSigning, otpRequired: req.OTPRequired,
		linkTTLHours: cmp.Or(req.LinkTTLHours, defaultLinkTTLHours),
		createdAt:    s.creationTime(), expiresAt: req.ExpiresAt.UTC(),
	}
	for _, spec := range req.Signers {
		e.addSigner(spec)
	}
	for _, d := range documents {
		s.attach(e, d)
	}
	s.envelopes[id] = e
	s.timeline = append(s.timeline, e)
	s.audit(e, "ENVELOPE_CREATED", nil)
	return e, nil
}

// creationTime keeps the timeline sorted even if the wall clock is set back.
func (s *Service) creationTime() time.Time {
	now := s.clock.Now()
	if n := len(s.timeline); n > 0 && !now.After(s.timeline[n-1].createdAt) {
		return s.timeline[n-1].createdAt.Add(time.Microsecond)
	}
	return now
}

func (s session) AddSigner(id string, req wire.AddSignerRequest) (wire.Signer, error) {
	spec := wire.CreateSignerSpec(req)
	e, err := s.writable(id, (*envelope).isDraft)
	if err := cmp.Or(checkSigner(spec), err); err != nil {
		return wire.Signer{}, err
	}
	if len(e.placements) > 0 {
		return wire.Signer{}, wrongState("envelope %s has signature placements, so it takes no more signers", id)
	}
	return e.addSigner(spec).describe(), nil
}

func (s *Service) checkDraft(req wire.CreateEnvelopeRequest) error {
	switch now := s.clock.Now(); {
	case strings.TrimSpace(req.Title) == "":
		return wire.Invalid("title must not be blank")
	case req.LinkTTLHours < 0:
		return wire.Invalid("linkTtlHours must be positive")
	case !req.ExpiresAt.IsZero() && !req.ExpiresAt.After(now):
		return wire.Invalid("expiresAt must be after the emulator's time, %s", now.Format(time.RFC3339))
	case req.ExpiresAt.UTC().Year() > 9999:
		return wire.Invalid("expiresAt is out of range")
	}
	for _, spec := range req.Signers {
		if err := checkSigner(spec); err != nil {
			return err
		}
	}
	return checkPlacements(req)
}

func checkSigner(spec wire.CreateSignerSpec) error {
	switch address, err := mail.ParseAddress(spec.Email); {
	case err != nil || address.Address != spec.Email:
		return wire.Invalid("a signer's email, %q, is not an e-mail address", spec.Email)
	case strings.TrimSpace(spec.Name) == "":
		return wire.Invalid("a signer's name must not be blank")
	case spec.SignOrder < 0:
		return wire.Invalid("signOrder starts at 1")
	}
	return nil
}

func checkPlacements(req wire.CreateEnvelopeRequest) error {
	placed := map[string]map[int32]bool{} // by document, then by signer
	for i, p := range req.SignaturePlacements {
		switch {
		case !slices.Contains(req.DocumentIDs, p.DocumentID):
			return wire.Invalid("signaturePlacements[%d].documentId is not among documentIds", i)
		case p.SignerIndex < 0 || int(p.SignerIndex) >= len(req.Signers):
			return wire.Invalid("signaturePlacements[%d].signerIndex is not an index into signers", i)
		case p.Page < 0 || !fitsPage(p.X, p.Width) || !fitsPage(p.Y, p.Height):
			return wire.Invalid("signaturePlacements[%d] is not a box within a page", i)
		}
		if placed[p.DocumentID] == nil {
			placed[p.DocumentID] = map[int32]bool{}
		}
		placed[p.DocumentID][p.SignerIndex] = true
	}
	for id, signers := range placed {
		if len(signers) < len(req.Signers) {
			return wire.Invalid("in document %s every signer needs a placement, or none", id)
		}
	}
	return nil
}

func fitsPage(start, length float64) bool {
	return start >= 0 && length > 0 && start+length <= math.Nextafter(1, 2)
}
