package api

import (
	"cmp"
	"crypto/rand"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

type signer struct {
	id, email, name string
	order           int32
	envelope        *envelope
	status          events.SignerStatus
	token           string // empty while PENDING
	notifiedAt      time.Time
	signedAt        time.Time
	challenge       *challenge
	restores        window
}

func (e *envelope) addSigner(spec wire.CreateSignerSpec) *signer {
	p := &signer{
		id: uuid.NewString(), email: spec.Email, name: spec.Name, order: cmp.Or(spec.SignOrder, 1),
		envelope: e, status: events.SignerStatusPending,
		restores: window{limit: 5, length: 10 * time.Minute},
	}
	e.signers = append(e.signers, p)
	return p
}

func (p *signer) describe() wire.Signer {
	return wire.Signer{ID: p.id, Email: p.email, Name: p.name, SignOrder: p.order, Status: p.status, SignedAt: orNull(p.signedAt)}
}

func (p *signer) hasSigned() bool { return p.status == events.SignerStatusSigned }

// notifyNextGroup gives links to the signers whose turn has come.
func (s *Service) notifyNextGroup(e *envelope) {
	turn := int32(math.MaxInt32)
	for _, p := range e.signers {
		if e.sequential && !p.hasSigned() {
			turn = min(turn, p.order)
		}
	}
	for _, p := range e.signers {
		if p.status == events.SignerStatusPending && p.order <= turn {
			p.status, p.token, p.notifiedAt = events.SignerStatusNotified, rand.Text(), s.clock.Now()
			s.links[p.token] = p
		}
	}
}

// checkTurn says why p cannot sign now.
func (s *Service) checkTurn(p *signer) error {
	switch e := p.envelope; {
	case !e.isOutForSigning():
		return e.wrongState()
	case p.hasSigned():
		return wrongState("%s has signed already", p.email)
	case p.status == events.SignerStatusPending:
		return wrongState("it is not the turn of %s yet", p.email)
	case s.isOverdue(e):
		return wrongState("envelope %s is past its expiresAt", e.id)
	case s.linkHasRunOut(p):
		return wrongState("the link of %s ran out after %d hours (linkTtlHours)", p.email, e.linkTTLHours)
	case slices.ContainsFunc(e.documents, func(d *document) bool { return s.isDeleted(d.original.since) }):
		return e.deleted()
	}
	return nil
}

// view records that p opened the documents. Only the first time is an event.
func (s *Service) view(p *signer) {
	s.audit(p.envelope, "DOCUMENT_OPENED", p)
	if p.status == events.SignerStatusNotified {
		p.status = events.SignerStatusViewed
		s.raise(events.TypeSignerViewed, p.eventData)
	}
}

func (s *Service) sign(p *signer) {
	e := p.envelope
	p.status, p.signedAt = events.SignerStatusSigned, s.clock.Now()
	s.audit(e, "SIGNER_SIGNED", p)
	if slices.ContainsFunc(e.signers, func(other *signer) bool { return !other.hasSigned() }) {
		e.status = events.EnvelopeStatusInProgress
		s.notifyNextGroup(e)
	} else {
		e.completedAt = p.signedAt
		s.close(e, events.EnvelopeStatusCompleted)
	}
	s.raise(events.TypeSignerSigned, p.eventData)
	if e.isCompleted() {
		s.complete(e, p)
	}
}
