package api

import (
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

type auditEvent struct {
	kind   string
	at     time.Time
	signer *signer // nil for the sender's and the service's own acts
}

func (s *Service) audit(e *envelope, kind string, by *signer) {
	e.audit = append(e.audit, auditEvent{kind, s.clock.Now(), by})
}

// auditTrail returns the trail so far as a JSON file, in which each hash covers the one before.
func (e *envelope) auditTrail() ([]byte, wire.ChainHead) {
	type row struct {
		wire.ChainHead
		Type     string    `json:"type"`
		At       time.Time `json:"at"`
		SignerID string    `json:"signerId,omitzero"`
	}
	var head wire.ChainHead
	rows := each(e.audit, func(event auditEvent) row {
		r := row{Type: event.kind, At: event.at}
		if event.signer != nil {
			r.SignerID = event.signer.id
		}
		head.Seq++
		head.Hash = storage.Hash(fmt.Appendf(nil, "%s|%s|%d|%s", head.Hash, r.Type, r.At.UnixMicro(), r.SignerID))
		r.ChainHead = head
		return r
	})
	return wire.Encode(struct {
		EnvelopeID string `json:"envelopeId"`
		Events     []row  `json:"events"`
	}{e.id, rows}), head
}
