package events

import (
	"cmp"
	"maps"
	"slices"
)

// A kind is what one event type carries and how it becomes a Go value.
type kind struct {
	parts []string // the members of data that belong to the type
	build func(Meta, *WebhookEventData) Event
}

var (
	envelopeParts = []string{"envelope"}
	signerParts   = []string{"envelope", "signer"}
	noticeParts   = []string{
		"envelope", "documents", "documentsPath", "signedDocumentsStatus",
		"evidenceStatus", "evidenceCertificate", "auditChainHead",
	}
)

var kinds = map[Type]kind{
	TypeEnvelopeSent: {envelopeParts, func(m Meta, d *WebhookEventData) Event {
		return &EnvelopeSent{m, d.Envelope}
	}},
	TypeEnvelopeCancelled: {envelopeParts, func(m Meta, d *WebhookEventData) Event {
		return &EnvelopeCancelled{m, d.Envelope}
	}},
	TypeEnvelopeExpired: {envelopeParts, func(m Meta, d *WebhookEventData) Event {
		return &EnvelopeExpired{m, d.Envelope}
	}},
	TypeSignerViewed: {signerParts, func(m Meta, d *WebhookEventData) Event {
		return &SignerViewed{m, d.Envelope, *d.Signer}
	}},
	TypeSignerSigned: {signerParts, func(m Meta, d *WebhookEventData) Event {
		return &SignerSigned{m, d.Envelope, *d.Signer}
	}},
	TypeEnvelopeCompleted: {slices.Concat(noticeParts, []string{"retention"}), func(m Meta, d *WebhookEventData) Event {
		return &EnvelopeCompleted{
			m, d.Envelope, d.Documents, d.DocumentsPath, d.signedStatus(),
			d.EvidenceStatus, d.EvidenceCertificate, d.AuditChainHead, d.Retention,
		}
	}},
	TypeEnvelopeEvidenceIssued: {noticeParts, func(m Meta, d *WebhookEventData) Event {
		return &EvidenceIssued{
			m, d.Envelope, d.Documents, d.DocumentsPath, d.signedStatus(),
			d.EvidenceStatus, d.EvidenceCertificate, d.AuditChainHead,
		}
	}},
	TypeDocumentRestored: {[]string{"envelope", "document"}, func(m Meta, d *WebhookEventData) Event {
		return &DocumentRestored{m, d.Envelope, *d.Document}
	}},
}

// Types returns the event types that this version knows, sorted by name.
func Types() []Type {
	return slices.Sorted(maps.Keys(kinds))
}

// Known reports whether t has a Go type of its own in this version.
func (t Type) Known() bool {
	_, ok := kinds[t]
	return ok
}

func (d *WebhookEventData) signedStatus() SignedDocumentsStatus {
	return cmp.Or(d.SignedDocumentsStatus, SignedDocumentsStatusReady)
}

// EnvelopeOf returns the envelope that e concerns. An [*Unknown] or a [*Malformed] has none.
func EnvelopeOf(e Event) (WebhookEventEnvelope, bool) {
	switch e := e.(type) {
	case *EnvelopeSent:
		return e.Envelope, true
	case *EnvelopeCancelled:
		return e.Envelope, true
	case *EnvelopeExpired:
		return e.Envelope, true
	case *SignerViewed:
		return e.Envelope, true
	case *SignerSigned:
		return e.Envelope, true
	case *EnvelopeCompleted:
		return e.Envelope, true
	case *EvidenceIssued:
		return e.Envelope, true
	case *DocumentRestored:
		return e.Envelope, true
	}
	return WebhookEventEnvelope{}, false
}
