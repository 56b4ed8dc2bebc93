// Package sample makes varied, realistic payloads from a seeded source.
package sample

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Source makes one reproducible series of samples.
type Source struct{ *rand.Rand }

// New returns the source for a seed.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// ID returns a UUID.
func (s Source) ID() string {
	h := s.hash()
	return h[:8] + "-" + h[8:12] + "-4" + h[13:16] + "-a" + h[17:20] + "-" + h[20:32]
}

func (s Source) hash() string {
	return fmt.Sprintf("%016x%016x%016x%016x", s.Uint64(), s.Uint64(), s.Uint64(), s.Uint64())
}

func (s Source) text() string {
	words := make([]string, 2+s.IntN(3))
	for i := range words {
		words[i] = pick(s, "Contrato", "de", "Prestación", "Lease", "Annex", "Muñoz", "Bogotá", "Q3", "2026", "R&D", `"final"`, "servicios", "NDA")
	}
	return strings.Join(words, " ")
}

func (s Source) time() time.Time {
	at := time.Unix(1_790_000_000+s.Int64N(30_000_000), s.Int64N(1e9))
	return at.Truncate(pick(s, time.Second, time.Millisecond, time.Microsecond)).UTC()
}

func (s Source) maybeTime() *time.Time { return pick(s, nil, new(s.time())) }

// Event returns an event of a type. A completion has the given number of documents.
func (s Source) Event(t events.Type, documents int) events.WebhookEvent {
	id := s.ID()
	d := events.WebhookEventData{Envelope: events.WebhookEventEnvelope{
		ID: id, Title: s.text(), Status: events.EnvelopeStatusInProgress, CreatedAt: s.time(), ExpiresAt: s.maybeTime(),
	}}
	path := "/api/v1/envelopes/" + id
	switch t {
	case events.TypeSignerViewed, events.TypeSignerSigned:
		d.Signer = &events.WebhookEventSigner{
			ID: s.ID(), Email: s.hash()[:8] + "@example.com", Name: s.text(), SignOrder: 1 + s.Int32N(3),
			Status: events.SignerStatusSigned, SignedAt: new(s.time()), AuthMethod: pick(s, "EMAIL_LINK_OTP", "EMAIL_LINK"),
		}
	case events.TypeDocumentRestored:
		d.Document = &events.WebhookEventRestoredDocument{
			ID: s.ID(), Kind: events.DocumentKindSigned, Outcome: events.RestoreOutcomeRestored, AvailableUntil: s.maybeTime(), DownloadPath: path + "/documents",
		}
	case events.TypeEnvelopeCompleted:
		d.Retention = &events.WebhookEventRetention{ArchivesAt: s.maybeTime(), DeletesAt: s.time()}
		fallthrough
	case events.TypeEnvelopeEvidenceIssued:
		for range documents {
			d.Documents = append(d.Documents, events.WebhookEventDocument{DocumentID: s.ID(), Filename: s.text() + ".pdf", OriginalSHA256: s.hash(), SignedSHA256: s.hash()})
		}
		d.DocumentsPath, d.SignedDocumentsStatus, d.EvidenceStatus = path+"/documents", events.SignedDocumentsStatusReady, events.EvidenceStatusIssued
		d.EvidenceCertificate = &events.WebhookEventEvidenceCertificate{
			EvidenceID: s.ID(), SHA256: s.hash(), AuditTrailSHA256: s.hash(), Language: "es", DownloadPath: path + "/evidence-certificate/download",
		}
		rows := 8 + s.Int32N(30)
		d.AuditChainHead = &events.WebhookEventAuditChainHead{Seq: int64(rows), Hash: s.hash(), AuditCoverage: events.WebhookEventAuditCoverage{
			Level: events.CoverageLevelFull, FullRows: rows, Reasons: []string{},
		}}
	}
	return events.WebhookEvent{ID: s.ID(), Type: t, APIVersion: "2026-08-09", CreatedAt: s.time(), Data: d}
}

// Page returns a page of n envelopes.
func (s Source) Page(n int) client.EnvelopePage {
	page := client.EnvelopePage{Size: int32(n), TotalElements: int64(n), TotalPages: 1}
	org, workspace := s.ID(), s.ID()
	for range n {
		e := client.Envelope{
			ID: s.ID(), OrgID: org, WorkspaceID: workspace, WorkspaceName: "General", Title: s.text(), Message: pick(s, "", s.text()),
			Status: pick(s, events.EnvelopeStatusSent, events.EnvelopeStatusCompleted), DocumentCount: 1 + s.Int32N(3),
			Labels: map[string]string{"record": s.hash()[:8]}, CreatedAt: s.time(), CreatedBy: s.ID(), ExpiresAt: s.maybeTime(),
			Retention: client.EnvelopeRetention{ArchivesAt: s.maybeTime(), DeletesAt: s.time()},
		}
		for i := range 1 + s.Int32N(3) {
			e.Signers = append(e.Signers, client.Signer{
				ID: s.ID(), Email: s.hash()[:8] + "@example.com", Name: s.text(), SignOrder: i + 1, Status: events.SignerStatusSigned, SignedAt: s.maybeTime(),
			})
		}
		page.Content = append(page.Content, e)
	}
	return page
}

// JSON encodes a sample.
func JSON[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}
