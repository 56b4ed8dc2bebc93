package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// The names that are the same in every envelope's folder.
const (
	ManifestName    = "manifest.json"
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
}

// Complete reports whether every signed PDF and both evidence files are stored.
func (m *Manifest) Complete() bool { return len(m.Gaps) == 0 }

// finished reports whether bb-sign has nothing more to give.
func (m *Manifest) finished() bool {
	return !slices.ContainsFunc(m.Gaps, func(g Gap) bool { return !g.Reason.final() })
}

// Envelope is what a manifest keeps of a completed envelope.
type Envelope struct {
	ID          string            `json:"id"`
	Title       string            `json:"title"`
	Status      string            `json:"status"`
	CreatedAt   time.Time         `json:"createdAt"`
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
	// Unconfirmed means that bb-sign has not vouched for SHA256, which was computed
	// from the download. A completion event or [WithVerifyByFile] confirms it.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// A Gap is an item that could not be stored. If [Manifest.Files] also has it, that
// copy is not good and could not be replaced. With no name, it stands for documents
// that could not be listed.
type Gap struct {
	Item
	Reason Reason `json:"reason"`
}

// Manifest returns an envelope's manifest, or an error that is [fs.ErrNotExist].
// It does not call bb-sign.
func (a *Archive) Manifest(ctx context.Context, envelopeID string) (*Manifest, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return nil, err
	}
	m, err := a.readManifest(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("archive: envelope %s: %w", id, err)
	}
	return m, nil
}

// Open returns the content of a file in an envelope's folder, or an error that is
// [fs.ErrNotExist]. The name is that of a [File].
func (a *Archive) Open(ctx context.Context, envelopeID, name string) (io.ReadCloser, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return nil, err
	}
	if !isBaseName(name) {
		return nil, fmt.Errorf("archive: %q is not the name of a file in a manifest: %w", name, fs.ErrNotExist)
	}
	return a.store.Open(ctx, path.Join(id, name))
}

func isBaseName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, `/\`)
}

var errDamaged = errors.New("the manifest is damaged")

func (a *Archive) readManifest(ctx context.Context, id string) (*Manifest, error) {
	data, err := a.read(ctx, path.Join(id, ManifestName))
	if err != nil {
		return nil, err
	}
	var version struct {
		FormatVersion int `json:"formatVersion"`
	}
	if jsonx.Unmarshal(data, &version) == nil && version.FormatVersion > formatVersion {
		return nil, fmt.Errorf("the manifest has format version %d, and this SDK knows %d: upgrade it", version.FormatVersion, formatVersion)
	}
	var m Manifest
	if err := jsonx.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	badName := slices.ContainsFunc(m.Files, func(f File) bool { return !isBaseName(f.Name) })
	if m.FormatVersion < 1 || m.Envelope.ID != id || badName || len(m.Files)+len(m.Gaps) == 0 {
		return nil, errDamaged
	}
	return &m, nil
}

// writeManifest leaves a manifest alone if it would not change.
func (a *Archive) writeManifest(ctx context.Context, m *Manifest) error {
	data, err := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	data = append(data, '\n')
	name := path.Join(m.Envelope.ID, ManifestName)
	if stored, _ := a.read(ctx, name); bytes.Equal(stored, data) {
		return nil
	}
	return a.store.Put(ctx, name, bytes.NewReader(data))
}

func summarize(id string, e *client.Envelope) Envelope {
	kept := Envelope{ID: id, Title: e.Title, Status: string(e.Status), CreatedAt: e.CreatedAt, WorkspaceID: e.WorkspaceID, Labels: e.Labels}
	for _, s := range e.Signers {
		kept.Signers = append(kept.Signers, Signer{s.ID, s.Name, s.Email, s.SignOrder, s.SignedAt})
	}
	slices.SortFunc(kept.Signers, func(a, b Signer) int { return cmp.Or(cmp.Compare(a.SignOrder, b.SignOrder), cmp.Compare(a.ID, b.ID)) })
	return kept
}
