package events

import (
	"fmt"
	"time"
)

// Event is a pointer to one of this package's event types.
type Event interface{ Metadata() Meta }

// Meta is what every event has.
type Meta struct {
	// EventID is the same in every delivery of one event.
	EventID string
	Type    Type
	// APIVersion is the date of the contract that shaped the payload.
	APIVersion string
	// CreatedAt is when the event happened, not when it was delivered.
	CreatedAt time.Time
	// Raw is the exact bytes that were signed. Do not change them.
	Raw []byte
}

// Metadata returns m, which makes a type that embeds Meta an [Event].
func (m Meta) Metadata() Meta { return m }

// EnvelopeSent says that an envelope went out to its signers.
type EnvelopeSent struct {
	Meta
	Envelope WebhookEventEnvelope
}

// EnvelopeCancelled says that an envelope was cancelled.
type EnvelopeCancelled struct {
	Meta
	Envelope WebhookEventEnvelope
}

// EnvelopeExpired says that an envelope reached its expiry unsigned.
type EnvelopeExpired struct {
	Meta
	Envelope WebhookEventEnvelope
}

// SignerViewed says that a signer opened the documents.
type SignerViewed struct {
	Meta
	Envelope WebhookEventEnvelope
	Signer   WebhookEventSigner
}

// SignerSigned says that one signer signed. Others may still have to.
type SignerSigned struct {
	Meta
	Envelope WebhookEventEnvelope
	Signer   WebhookEventSigner
}

// EnvelopeCompleted says that everyone has signed. bb-sign raises it once for an
// envelope: when the evidence certificate is settled, or after two hours without.
// Older completions carry only the envelope.
type EnvelopeCompleted struct {
	Meta
	Envelope WebhookEventEnvelope
	// Documents has the hashes of the signed copies, which no API call gives.
	Documents []WebhookEventDocument
	// DocumentsPath is the API path that lists the documents. It is not a link.
	DocumentsPath string
	// SignedDocumentsStatus is READY when the payload has none.
	SignedDocumentsStatus SignedDocumentsStatus
	EvidenceStatus        EvidenceStatus
	// EvidenceCertificate and AuditChainHead are nil unless EvidenceStatus is ISSUED.
	EvidenceCertificate *WebhookEventEvidenceCertificate
	AuditChainHead      *WebhookEventAuditChainHead
	Retention           *WebhookEventRetention
}

// EvidenceIssued says that a certificate which was pending at completion now
// exists. Its fields mean what they do in [EnvelopeCompleted].
type EvidenceIssued struct {
	Meta
	Envelope              WebhookEventEnvelope
	Documents             []WebhookEventDocument
	DocumentsPath         string
	SignedDocumentsStatus SignedDocumentsStatus
	EvidenceStatus        EvidenceStatus
	EvidenceCertificate   *WebhookEventEvidenceCertificate
	AuditChainHead        *WebhookEventAuditChainHead
}

// DocumentRestored says that the restore of an archived file has ended, well or not.
type DocumentRestored struct {
	Meta
	Envelope WebhookEventEnvelope
	Document WebhookEventRestoredDocument
}

// Unknown is an event of a type that this version does not know, or one with no
// envelope, such as a test event or a probe. Its data is in Raw.
type Unknown struct{ Meta }

// Malformed is an event of a known type with a broken or missing part. It is the
// error that [Parse] returns, and also an [Event], so that it can be kept until a
// later version can read it.
type Malformed struct {
	Meta
	// Field is the path of the part at fault, such as data.signer.email.
	Field string
	// Problem says what is wrong with it, such as "is missing".
	Problem string
}

func (m *Malformed) Error() string {
	return fmt.Sprintf("events: malformed %s event: %s %s", m.Type, m.Field, m.Problem)
}
