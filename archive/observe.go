package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// transfersPerEnvelope is how many files of one envelope are read or fetched at once.
const transfersPerEnvelope = 4

// A receipt is the archive's own record of what it kept. It lies apart from the folder,
// so that the manifest can be checked and rebuilt.
type receipt struct {
	Envelope Envelope `json:"envelope"`
	// Items is every file that the envelope should have, and Files those that were stored.
	Items          []Item    `json:"items"`
	Files          []File    `json:"files"`
	AuditChainHead ChainHead `json:"auditChainHead,omitzero"`
}

// holdings is what the store has of one envelope.
type holdings struct {
	id      string
	folder  layout.Folder
	records *layout.Records
	entries map[string]*entry // by Item.key

	manifest    *Manifest // nil if manifestErr says that it is missing or damaged
	manifestErr error
	rawManifest []byte
	unlisted    Reason // why the manifest does not name every document, if it does not
	invented    bool   // the manifest names a document that the envelope does not have

	envelopes []Envelope // in the receipts, which differ if a label has changed
	chainHead ChainHead
}

// An entry is what the store has of one file. A document that is known only from an event
// has no name yet.
type entry struct {
	Item
	vouched   []string // the hashes that bb-sign gave
	kept      []File   // the copies in receipts
	onReceipt bool     // a receipt names the item
	listed    *File    // in the manifest
	gap       Reason   // in the manifest

	measured bool
	stored   client.Download // zero if there is no file
	unread   error           // why it could not be measured
	seal     Seal            // of a stored file that is in no receipt
}

// recall reads what the store says of an envelope, but not its files. Writers put files
// first, then a receipt, then the manifest, so a file in a receipt is in the later listing.
func recall(ctx context.Context, store layout.Layout, id string) (h *holdings, err error) {
	h = &holdings{id: id, entries: map[string]*entry{}}
	if h.records, err = store.Records(ctx, id); err != nil {
		return nil, err
	}
	if h.folder, err = store.Folder(ctx, id); err != nil {
		return nil, err
	}
	if h.rawManifest, err = h.folder.Manifest(ctx); err == nil {
		h.manifest, err = decodeManifest(id, h.rawManifest)
	}
	if h.manifestErr = err; err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errDamaged) {
		return nil, err
	}

	h.entry(Item{Kind: KindCertificate, Name: CertificateName})
	h.entry(Item{Kind: KindAuditTrail, Name: AuditTrailName})
	for _, data := range h.records.Receipts {
		var r receipt
		if err := json.Unmarshal(data, &r); err != nil {
			return nil, fmt.Errorf("a receipt cannot be read, so a newer SDK may have written it: %w", err)
		}
		h.addReceipt(r)
	}
	if h.manifest != nil {
		h.addManifest(h.manifest)
	}
	for key, hashes := range h.records.Vouched {
		h.entry(Item{Kind: KindSigned, DocumentID: key}).vouched = hashes
	}
	if slices.ContainsFunc(h.signed(), func(e *entry) bool { return e.onReceipt }) {
		h.dropInvented(nil)
	}
	if (h.manifest != nil || h.envelopes != nil) && len(h.signed()) == 0 {
		h.unlisted = cmp.Or(h.unlisted, ReasonMissing) // every envelope has a document
	}
	return h, nil
}

// entry returns an item's entry, which it adds if need be. The first name that an item gets stays.
func (h *holdings) entry(item Item) *entry {
	e := h.entries[item.key()]
	if e == nil {
		e = &entry{}
		h.entries[item.key()] = e
	}
	if e.Name == "" {
		e.Item = item
	}
	return e
}

func (h *holdings) addReceipt(r receipt) {
	for _, item := range r.Items {
		h.entry(item).onReceipt = true
	}
	for _, file := range r.Files {
		e := h.entry(file.Item)
		e.kept = append(e.kept, file)
	}
	h.envelopes, h.chainHead = append(h.envelopes, r.Envelope), cmp.Or(h.chainHead, r.AuditChainHead)
}

func (h *holdings) addManifest(m *Manifest) {
	for _, file := range m.Files {
		h.entry(file.Item).listed = &file
	}
	for _, gap := range m.Gaps {
		if gap.Kind == KindSigned && gap.DocumentID == "" {
			h.unlisted = gap.Reason
		} else {
			h.entry(gap.Item).gap = gap.Reason
		}
	}
}

// dropInvented drops the documents that only the manifest knows of. It is called when a
// receipt, or bb-sign's listing, says which documents the envelope has.
func (h *holdings) dropInvented(listed map[string]client.Document) {
	maps.DeleteFunc(h.entries, func(key string, e *entry) bool {
		_, isListed := listed[key]
		ours := isListed || e.onReceipt || e.vouched != nil || key == string(KindCertificate) || key == string(KindAuditTrail)
		h.invented = h.invented || !ours
		return !ours
	})
}

// recorded returns a receipt's summary of the envelope, the same as e if there is one, and
// whether it is.
func (h *holdings) recorded(e Envelope) (_ Envelope, same bool) {
	if i := slices.IndexFunc(h.envelopes, e.sameAs); i >= 0 {
		return h.envelopes[i], true
	}
	return append(h.envelopes, e)[0], false
}

// signed returns the entries of the signed PDFs, in the order of their ids.
func (h *holdings) signed() (entries []*entry) {
	for _, key := range slices.Sorted(maps.Keys(h.entries)) {
		if e := h.entries[key]; e.Kind == KindSigned {
			entries = append(entries, e)
		}
	}
	return entries
}

func (h *holdings) evidence() []*entry {
	return []*entry{h.entries[string(KindCertificate)], h.entries[string(KindAuditTrail)]}
}

func (h *holdings) all() []*entry { return append(h.signed(), h.evidence()...) }

// fewAtOnce works on all of an envelope's files, whatever fails, and returns the first error.
func fewAtOnce[T *entry | *task](files []T, work func(T) error) error {
	var transfers errgroup.Group
	transfers.SetLimit(transfersPerEnvelope)
	for _, file := range files {
		transfers.Go(func() error { return work(file) })
	}
	return transfers.Wait()
}

// measure hashes the files that have a name and have not been hashed yet.
func (h *holdings) measure(ctx context.Context) error {
	return fewAtOnce(h.all(), func(e *entry) error {
		if !e.measured && h.folder.Has(e.Name) {
			e.measured = true
			e.stored, e.unread = hashOf(ctx, h.folder, e.Name)
		}
		return e.unread
	})
}

func hashOf(ctx context.Context, folder layout.Folder, name string) (client.Download, error) {
	file, err := folder.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return client.Download{}, nil
	} else if err != nil {
		return client.Download{}, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return client.Download{Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

// inspect reads the seals of those stored PDFs that may stay, and that no receipt describes.
func (h *holdings) inspect(ctx context.Context, entries []*entry) error {
	return fewAtOnce(entries, func(e *entry) error {
		if e.stored.SHA256 == "" || e.keptAs(e.stored.SHA256) != nil || h.facts(e).damage() != "" {
			return nil
		}
		var space scratch
		defer space.close()
		content, err := space.copyOf(ctx, e.stored.Size, func() (io.ReadCloser, error) { return h.folder.Open(ctx, e.Name) })
		if err == nil {
			e.seal, err = sealOf(e.Kind, content)
		}
		return err
	})
}

func sealOf(kind Kind, content *io.SectionReader) (Seal, error) {
	if kind == KindAuditTrail {
		return Seal{}, nil
	}
	return describeSeal(seal.Inspect(content, content.Size()))
}

// describeSeal takes the results of seal.Inspect. Its error is a failure to read the file.
func describeSeal(s *seal.Seal, err error) (Seal, error) {
	switch {
	case err == nil:
		fingerprint := fmt.Sprintf("%x", sha256.Sum256(s.Certificate.Raw))
		return Seal{Intact: true, Sealer: s.Certificate.Subject.String(), CertificateSHA256: fingerprint, SealedAt: s.SealedAt.UTC()}, nil
	case errors.Is(err, seal.ErrNone), errors.Is(err, seal.ErrBroken), errors.Is(err, seal.ErrChangedAfter):
		return Seal{Problem: err.Error()}, nil
	}
	return Seal{}, err
}

// facts reduces an entry to what the rule needs of the store.
func (h *holdings) facts(e *entry) facts {
	f := facts{stored: e.stored.SHA256, sealed: e.seal.Intact}
	if len(e.vouched) > 0 {
		f.trusted, f.rank = slices.Clone(e.vouched), EvidenceHash
	}
	for _, file := range e.kept {
		if file.ConfirmedBy.outranks(f.rank) {
			f.trusted, f.rank = nil, file.ConfirmedBy
		}
		if file.ConfirmedBy == f.rank && !slices.Contains(f.trusted, file.SHA256) {
			f.trusted = append(f.trusted, file.SHA256)
		}
	}
	if kept := e.keptAs(f.stored); kept != nil {
		f.sealed = kept.Seal.Intact
	}
	if e.listed != nil {
		f.claimed = e.listed.SHA256
	}
	// A manifest that admits no gap says that every file is there.
	f.expected = len(e.kept) > 0 || e.listed != nil || h.manifest != nil && e.gap == "" && h.unlisted == ""
	return f
}

// keptAs returns a receipt's description of this content, or nil.
func (e *entry) keptAs(hash string) *File {
	if i := slices.IndexFunc(e.kept, func(f File) bool { return f.SHA256 == hash }); i >= 0 {
		return &e.kept[i]
	}
	return nil
}

// described returns the best description of what the file should be, or nil if it was never
// stored: a receipt's for trusted content, and failing that the manifest's. The manifest is
// believed about the size and the hash alone.
func (h *holdings) described(e *entry) *File {
	f := h.facts(e)
	for _, hash := range append([]string{f.claimed}, f.trusted...) {
		if kept := e.keptAs(hash); kept != nil && slices.Contains(f.trusted, hash) {
			return new(kept.confirmedBy(f.rank))
		}
	}
	if e.listed == nil {
		return nil
	}
	file := File{Item: e.Item, Size: e.listed.Size, SHA256: f.claimed, Seal: e.seal}
	if slices.Contains(f.trusted, f.claimed) {
		return new(file.confirmedBy(f.rank))
	}
	return new(file.confirmedBy(""))
}
