package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	expirySweep  = 5 * time.Minute
	listedPeriod = 30 * day
)

type envelope struct {
	id, title, message string
	lowerTitle         string // for the title filter
	foldedTitle        string // for Search
	status             events.EnvelopeStatus
	workspace          *wire.WorkspaceSummary
	labels             map[string]string
	signers            []*signer
	documents          []*document
	placements         []wire.SignaturePlacementSpec
	sequential         bool
	otpRequired        bool
	linkTTLHours       int32

	createdAt, expiresAt, completedAt, archivedAt time.Time

	mishaps      Mishaps
	stampFailure *wire.EnvelopeStampFailure
	evidence     evidence
	announced    bool // whether envelope.completed was raised
	audit        []auditEvent
}

func (e *envelope) isDraft() bool { return e.status == events.EnvelopeStatusDraft }

func (e *envelope) isCompleted() bool { return e.status == events.EnvelopeStatusCompleted }

func (e *envelope) isOutForSigning() bool {
	return e.status == events.EnvelopeStatusSent || e.status == events.EnvelopeStatusInProgress
}

func (e *envelope) isOpen() bool { return e.isDraft() || e.isOutForSigning() }

func (e *envelope) isArchived() bool { return !e.archivedAt.IsZero() }

func (e *envelope) wrongState() error { return wrongState("envelope %s is %s", e.id, e.status) }

func (s *Service) envelope(id string) (*envelope, error) {
	e, ok := s.envelopes[strings.ToLower(id)]
	if !ok {
		return nil, wire.NotFound("envelope %q does not exist", id)
	}
	return e, nil
}

// writable finds an envelope for a write that is allowed in some states only.
func (s *Service) writable(id string, allowed func(*envelope) bool) (*envelope, error) {
	e, err := s.envelope(id)
	switch {
	case err != nil:
		return nil, err
	case e.isArchived():
		return nil, wire.NotFound("envelope %s is archived", id)
	case !allowed(e):
		return nil, e.wrongState()
	}
	return e, nil
}

func (s session) GetEnvelope(id string) (wire.Envelope, error) {
	e, err := s.envelope(id)
	if err != nil {
		return wire.Envelope{}, err
	}
	return s.describe(e), nil
}

func (s *Service) describe(e *envelope) wire.Envelope {
	return wire.Envelope{
		ID: e.id, OrgID: s.orgID, Title: e.title, Message: orNull(e.message), Status: e.status,
		Signers: each(e.signers, (*signer).describe), DocumentCount: int32(len(e.documents)),
		SequentialSigning: e.sequential, OTPRequired: e.otpRequired, Labels: e.labels,
		CreatedAt: e.createdAt, ExpiresAt: orNull(e.expiresAt),
		WorkspaceID: &e.workspace.ID, WorkspaceName: &e.workspace.Name,
		Archived: e.isArchived(), ArchivedAt: orNull(e.archivedAt),
		Retention: s.retention(e), RestoresInProgress: e.restoresInProgress(), StampFailure: e.stampFailure,
	}
}

func (s session) SendEnvelope(id string) (wire.SendResult, error) {
	e, err := s.writable(id, (*envelope).isDraft)
	if err != nil {
		return wire.SendResult{}, err
	}
	if err := s.send(e); err != nil {
		return wire.SendResult{}, err
	}
	tokens := map[string]string{}
	for _, p := range e.signers {
		if p.token != "" {
			tokens[p.id] = p.token
		}
	}
	return wire.SendResult{EnvelopeID: id, SignerTokens: tokens}, nil
}

func (s *Service) send(e *envelope) error {
	switch {
	case len(e.signers) == 0:
		return brokenRule("envelope %s has no signer", e.id)
	case len(e.documents) == 0:
		return brokenRule("envelope %s has no document", e.id)
	case s.isOverdue(e):
		return brokenRule("envelope %s is past its expiresAt", e.id)
	case slices.ContainsFunc(e.documents, func(d *document) bool { return d.hashIsLate }):
		return wire.Refuse(http.StatusConflict, wire.ErrorCodeDocumentHashMissing, "the hash of a document of envelope %s has not been recorded yet", e.id)
	}
	e.status = events.EnvelopeStatusSent
	s.audit(e, "ENVELOPE_SENT", nil)
	s.notifyNextGroup(e)
	s.raise(events.TypeEnvelopeSent, e.eventData)
	if !e.expiresAt.IsZero() {
		s.at(s.nextSweep(e.expiresAt, expirySweep), func() { s.expire(e) })
	}
	return nil
}

func (s *Service) isOverdue(e *envelope) bool {
	return !e.expiresAt.IsZero() && !s.clock.Now().Before(e.expiresAt)
}

func (s *Service) expire(e *envelope) {
	if e.isOutForSigning() {
		s.close(e, events.EnvelopeStatusExpired)
		s.raise(events.TypeEnvelopeExpired, e.eventData)
	}
}

func (s session) CancelEnvelope(id string) error {
	e, err := s.writable(id, (*envelope).isOpen)
	if err != nil {
		return err
	}
	s.close(e, events.EnvelopeStatusCancelled)
	s.raise(events.TypeEnvelopeCancelled, e.eventData)
	return nil
}

// close gives e a final status, which lets the nightly job archive it.
func (s *Service) close(e *envelope, status events.EnvelopeStatus) {
	e.status = status
	s.audit(e, "ENVELOPE_"+string(status), nil)
	eligible := e.createdAt.Add(listedPeriod)
	if now := s.clock.Now(); now.After(eligible) {
		eligible = now
	}
	night := s.nextSweep(eligible, day)
	s.at(night, func() { e.archivedAt = night })
}
