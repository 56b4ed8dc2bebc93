package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// This file has what a test can do that an API client cannot.

// Mail is what a signer has been sent.
type Mail struct {
	Token, Code      string
	SealID, SealHash string
}

// Do runs f with the API's operations, as a manager.
func (s *Service) Do(f func(wire.Operations) error) error {
	_, err := session{Service: s, role: Manager}.run(func(ops wire.Operations) (wire.Reply, error) { return wire.Reply{}, f(ops) })
	return err
}

// Seed adds an envelope that has the given files, and sends it unless it is to stay
// a draft. It creates the keys of its labels.
func (s *Service) Seed(id string, req wire.CreateEnvelopeRequest, files []wire.File, draft bool) (string, error) {
	parsed, err := uuid.Parse(cmp.Or(id, uuid.NewString()))
	if err != nil {
		return "", fmt.Errorf("envelope id %q is not a UUID", id)
	}
	for key := range req.Labels {
		if err := CheckLabelKey(key); err != nil {
			return "", err
		}
	}
	documents := make([]*document, len(files))
	for i, f := range files {
		if documents[i], err = s.newDocument(f); err != nil {
			return "", err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if id = parsed.String(); s.envelopes[id] != nil {
		return "", fmt.Errorf("envelope %s exists already", id)
	}
	for key := range req.Labels {
		s.defineLabelKey(key)
	}
	e, err := s.create(id, req, documents)
	if err == nil && !draft {
		err = s.send(e)
	}
	return id, err
}

// Expire has a sent envelope expire now.
func (s *Service) Expire(envelopeID string) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		if !e.isOutForSigning() {
			return e.wrongState()
		}
		e.expiresAt = s.clock.Now()
		s.expire(e)
		return nil
	})
}

// View has a signer open the documents.
func (s *Service) View(envelopeID, who string) error {
	return s.withSigner(envelopeID, who, func(p *signer) error {
		if err := s.checkTurn(p); err != nil {
			return err
		}
		s.view(p)
		return nil
	})
}

// Sign has a signer open the documents and sign them.
func (s *Service) Sign(envelopeID, who string) error {
	return s.withSigner(envelopeID, who, s.viewAndSign)
}

// SignAll has the remaining signers sign, in turn.
func (s *Service) SignAll(envelopeID string) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		if !e.isOutForSigning() {
			return e.wrongState()
		}
		remaining := slices.DeleteFunc(slices.Clone(e.signers), (*signer).hasSigned)
		slices.SortStableFunc(remaining, func(a, b *signer) int { return cmp.Compare(a.order, b.order) })
		for _, p := range remaining {
			if err := s.viewAndSign(p); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) viewAndSign(p *signer) error {
	if err := s.checkTurn(p); err != nil {
		return err
	}
	s.view(p)
	s.sign(p)
	return nil
}

// Mail returns what a signer has been sent so far.
func (s *Service) Mail(envelopeID, who string) (mail Mail, err error) {
	err = s.withSigner(envelopeID, who, func(p *signer) error {
		mail.Token = p.token
		if p.challenge != nil {
			mail.Code = p.challenge.code
		}
		if p.hasSigned() {
			mail.SealID, mail.SealHash = p.envelope.id, p.sealHash()
		}
		return nil
	})
	return mail, err
}

// AuditEvents returns the kinds of an envelope's audit events, oldest first.
func (s *Service) AuditEvents(envelopeID string) (kinds []string, err error) {
	err = s.withEnvelope(envelopeID, func(e *envelope) error {
		kinds = each(e.audit, func(event auditEvent) string { return event.kind })
		return nil
	})
	return kinds, err
}

func (s *Service) withEnvelope(id string, f func(*envelope) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, err := s.envelope(id)
	if err != nil {
		return err
	}
	return f(e)
}

// withSigner finds a signer by id or e-mail address.
func (s *Service) withSigner(envelopeID, who string, f func(*signer) error) error {
	return s.withEnvelope(envelopeID, func(e *envelope) error {
		i := slices.IndexFunc(e.signers, func(p *signer) bool { return p.id == who || strings.EqualFold(p.email, who) })
		if i < 0 {
			return fmt.Errorf("envelope %s has no signer %q", e.id, who)
		}
		return f(e.signers[i])
	})
}
