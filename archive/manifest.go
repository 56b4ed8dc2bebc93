package archive

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// The names that are the same in every envelope's folder.
const (
	ManifestName    = layout.ManifestName
	CertificateName = "evidence-certificate.pdf"
	AuditTrailName  = "audit-trail.json"
)

const formatVersion = 1

// A Manifest says what an envelope's folder holds and what it lacks. It has no links.
type Manifest struct {
	FormatVersion int      `json:"formatVersion"`
	Envelope      Envelope `json:"envelope"`
	Files         []File   `json:"files"`
	Gaps          []Gap    `json:"gaps,omitempty"`
	// AuditChainHead is the last entry of the audit trail that the certificate covers.
	AuditChainHead ChainHead `json:"auditChainHead,omitzero"`
}

// Complete reports whether every signed PDF and both evidence files are stored.
func (m *Manifest) Complete() bool { return len(m.Gaps) == 0 }

// Envelope is what a manifest keeps of a completed envelope.
type Envelope struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"createdAt"`
	// CompletedAt is the time of the last signature.
	CompletedAt time.Time `json:"completedAt,omitzero"`
	// DeletesAt is when bb-sign stops keeping the envelope's files.
	DeletesAt   time.Time         `json:"deletesAt,omitzero"`
	WorkspaceID string            `json:"workspaceId,omitzero"`
	Labels      map[string]string `json:"labels,omitempty"`
	Signers     []Signer          `json:"signers"`
}

// Signer is a person who signed.
type Signer struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Email     string     `json:"email"`
	SignOrder int32      `json:"signOrder"`
	SignedAt  *time.Time `json:"signedAt,omitzero"`
}

// A ChainHead is an entry of an audit trail, whose hash covers all entries before it.
type ChainHead struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Kind is the role of a file.
type Kind string

// The kinds of file.
const (
	KindSigned      Kind = "signed"
	KindCertificate Kind = "certificate"
	KindAuditTrail  Kind = "audit-trail"
)

// An Item is one of the files that an envelope should have.
type Item struct {
	Kind Kind `json:"kind"`
	// Name is the file's name in the folder, for [Archive.Open].
	Name string `json:"name"`
	// DocumentID and OriginalName, the name given at upload, are those of a signed PDF.
	DocumentID   string `json:"documentId,omitzero"`
	OriginalName string `json:"originalName,omitzero"`
}

// key identifies the item within its envelope.
func (i Item) key() string { return strings.ToLower(cmp.Or(i.DocumentID, string(i.Kind))) }

// A File is an item that was stored.
type File struct {
	Item
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// ConfirmedBy is the best evidence that these are the bytes that bb-sign made. It is
	// empty for a file that is in the folder with none on record.
	ConfirmedBy Evidence `json:"confirmedBy,omitzero"`
	// Unconfirmed means that bb-sign has not vouched for a signed PDF, so that ConfirmedBy is
	// less than [EvidenceHash]. A completion event or [WithVerifyByFile] confirms it.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
	// Seal is what was found in a PDF when it was stored.
	Seal Seal `json:"seal,omitzero"`
	// OriginalSHA256 is the hash of the upload that a signed PDF was made from.
	OriginalSHA256 string `json:"originalSha256,omitzero"`
	// DeletesAt is when bb-sign stops keeping a signed PDF.
	DeletesAt time.Time `json:"deletesAt,omitzero"`
}

// confirmedBy returns f with this evidence, unless it has better.
func (f File) confirmedBy(e Evidence) File {
	if e.outranks(f.ConfirmedBy) {
		f.ConfirmedBy = e
	}
	f.Unconfirmed = f.Kind == KindSigned && f.ConfirmedBy != EvidenceHash
	return f
}

// A Seal describes the signature inside a PDF. It does not say that the sealer is to be
// trusted: package seal checks that.
type Seal struct {
	Intact bool `json:"intact"`
	// Problem says why the seal is not intact, such as that the file has none.
	Problem string `json:"problem,omitzero"`
	// Sealer is the subject of the sealer's certificate, and CertificateSHA256 its hash.
	Sealer            string `json:"sealer,omitzero"`
	CertificateSHA256 string `json:"certificateSha256,omitzero"`
	// SealedAt is the sealer's own claim.
	SealedAt time.Time `json:"sealedAt,omitzero"`
}

// A Gap is an item that could not be stored. If [Manifest.Files] also has it, the stored
// copy is gone or not good. With no name, it stands for a document that could not be listed.
type Gap struct {
	Item
	Reason Reason `json:"reason"`
}

var errDamaged = errors.New("the manifest is damaged")

// decodeManifest also fills in the time of completion, which the first release did not write.
func decodeManifest(id string, data []byte) (*Manifest, error) {
	var m Manifest
	// Some editors put a byte order mark first. A value of the wrong type does not stop the
	// decoding, so the version is read from a format that this one does not understand.
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m)
	switch {
	case m.FormatVersion > formatVersion:
		return nil, fmt.Errorf("the manifest has format version %d, and this SDK knows %d: upgrade it", m.FormatVersion, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	case m.FormatVersion < 1, m.Envelope.ID != id, slices.ContainsFunc(m.Files, func(f File) bool { return !layout.IsName(f.Name) }),
		slices.ContainsFunc(m.Gaps, func(g Gap) bool { return g.Name != "" && !layout.IsName(g.Name) }):
		return nil, errDamaged
	}
	m.Envelope.CompletedAt = lastSignature(m.Envelope.Signers)
	return &m, nil
}

func (m *Manifest) encode() ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(m)
	return data.Bytes(), err
}

// sameAs leaves out the date of deletion, which the first release does not write.
func (e Envelope) sameAs(other Envelope) bool {
	e.DeletesAt, other.DeletesAt = time.Time{}, time.Time{}
	ours, _ := json.Marshal(e) // it fails only for a year past 9999, which JSON cannot have brought
	theirs, _ := json.Marshal(other)
	return bytes.Equal(ours, theirs)
}

func summarize(id string, e *client.Envelope) Envelope {
	kept := Envelope{
		ID: id, Title: e.Title, Status: string(e.Status), CreatedAt: e.CreatedAt, DeletesAt: e.Retention.DeletesAt,
		WorkspaceID: e.WorkspaceID, Labels: e.Labels, Signers: []Signer{},
	}
	for _, s := range e.Signers {
		kept.Signers = append(kept.Signers, Signer{s.ID, s.Name, s.Email, s.SignOrder, s.SignedAt})
	}
	slices.SortFunc(kept.Signers, func(a, b Signer) int { return cmp.Or(cmp.Compare(a.SignOrder, b.SignOrder), cmp.Compare(a.ID, b.ID)) })
	kept.CompletedAt = lastSignature(kept.Signers)
	return kept
}

func lastSignature(signers []Signer) (last time.Time) {
	for _, s := range signers {
		if s.SignedAt != nil && s.SignedAt.After(last) {
			last = *s.SignedAt
		}
	}
	return last
}
