package bbsigntest

import (
	"encoding/json"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Search returns the ids of the envelopes that have text in their id or title, newest
// first. It minds neither letter case nor accents, and includes archived envelopes.
//
// Like the other methods of a Server it makes no request, so it meets no fault and
// does not count in [Server.Calls].
func (s *Server) Search(text string) (envelopeIDs []string) { return s.state().service.Search(text) }

// Envelope returns an envelope as the API would.
func (s *Server) Envelope(envelopeID string) (*client.Envelope, error) {
	var e client.Envelope
	err := s.state().service.Do(func(ops wire.Operations) error {
		found, err := ops.GetEnvelope(envelopeID)
		if err != nil {
			return err
		}
		return json.Unmarshal(wire.Encode(found), &e)
	})
	if err != nil {
		return nil, named(err)
	}
	return &e, nil
}

// EnvelopeState is what an envelope is going through, beyond what [Server.Envelope] tells.
type EnvelopeState struct {
	// SignedCopies and Certificate are empty until it completes.
	SignedCopies events.SignedDocumentsStatus
	Certificate  events.EvidenceStatus
	// Faults describes those that are set on it, such as "late certificate".
	Faults []string
}

// EnvelopeState returns what an envelope is going through.
func (s *Server) EnvelopeState(envelopeID string) (EnvelopeState, error) {
	state, err := s.state().service.EnvelopeState(envelopeID)
	return EnvelopeState(state), named(err)
}

// Send sends a draft, as a person in bb-sign's web app would.
func (s *Server) Send(envelopeID string) error {
	return named(s.state().service.Do(func(ops wire.Operations) error {
		_, err := ops.SendEnvelope(envelopeID)
		return err
	}))
}

// Cancel cancels an open envelope, as a person in bb-sign's web app would.
func (s *Server) Cancel(envelopeID string) error {
	return named(s.state().service.Do(func(ops wire.Operations) error { return ops.CancelEnvelope(envelopeID) }))
}

// Expire has a sent envelope expire now, whatever its ExpiresAt, and moves no time.
func (s *Server) Expire(envelopeID string) error { return named(s.state().service.Expire(envelopeID)) }
