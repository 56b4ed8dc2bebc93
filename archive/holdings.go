package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A receipt is the archive's own record of what it kept. It lies apart from the folder,
// so that the manifest can be checked and rebuilt.
type receipt struct {
	Envelope Envelope `json:"envelope"`
	// Partial is set if some of the envelope's fields could not be decoded.
	Partial bool `json:"partial,omitzero"`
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

	// From the receipts. Their summaries of the envelope differ if a label has changed.
	// Partial ones come last.
	envelopes []Envelope
	chainHead ChainHead

	manifest    *Manifest // nil if manifestErr says that it is missing or damaged
	manifestErr error
	rawManifest []byte
	unlisted    Reason // why the manifest does not name every document, if it does not
	invented    bool   // the manifest names a document that the envelope does not have
}

// An entry is one file of the holdings. A document that is known only from an event has no
// name yet.
type entry struct {
	facts
	onReceipt bool   // a receipt has it among its items
	gap       Reason // in the manifest
	unread    error  // why the stored file could not be read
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
	if h.rawManifest, h.manifestErr = h.folder.Manifest(ctx); h.manifestErr == nil {
		h.manifest, h.manifestErr = decodeManifest(id, h.rawManifest)
	}
	if err := h.manifestErr; err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errDamaged) {
		return nil, err
	}

	h.entry(Item{Kind: KindCertificate, Name: CertificateName})
	h.entry(Item{Kind: KindAuditTrail, Name: AuditTrailName})
	for _, data := range h.records.Receipts {
		if err := h.addReceipt(data); err != nil {
			return nil, fmt.Errorf("a receipt cannot be read, so a newer SDK may have written it: %w", err)
		}
	}
	for key, hashes := range h.records.Vouched {
		h.entry(Item{Kind: KindSigned, DocumentID: key}).vouched = hashes
	}
	if h.manifest != nil {
		h.addManifest(h.manifest)
	}
	if slices.ContainsFunc(h.signed(), func(e *entry) bool { return e.onReceipt }) {
		h.dropInvented(nil)
	}
	if h.hasSummary() && len(h.signed()) == 0 {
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

func (h *holdings) addReceipt(data []byte) error {
	var r receipt
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	place := 0
	if r.Partial {
		place = len(h.envelopes)
	}
	h.envelopes, h.chainHead = slices.Insert(h.envelopes, place, r.Envelope), cmp.Or(h.chainHead, r.AuditChainHead)
	for _, item := range r.Items {
		h.entry(item).onReceipt = true
	}
	for _, file := range r.Files {
		e := h.entry(file.Item)
		e.kept, e.onReceipt = append(e.kept, file), true
	}
	return nil
}

func (h *holdings) addManifest(m *Manifest) {
	for _, file := range m.Files {
		h.entry(file.Item).claimed = &file
	}
	for _, gap := range m.Gaps {
		if gap.Kind == KindSigned && gap.DocumentID == "" {
			h.unlisted = gap.Reason
		} else {
			h.entry(gap.Item).gap = gap.Reason
		}
	}
	for _, e := range h.entries {
		e.promised = e.gap == "" && h.unlisted == ""
	}
}

// dropInvented drops the documents that only the manifest knows of. It is called when a
// receipt, or bb-sign's listing, says which documents the envelope has.
func (h *holdings) dropInvented(listed map[string]client.Document) {
	for key, e := range h.entries {
		_, isListed := listed[key]
		if !isListed && !e.onReceipt && e.vouched == nil && !slices.Contains(h.evidence(), e) {
			delete(h.entries, key)
			h.invented = true
		}
	}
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

func (h *holdings) hasSummary() bool { return h.manifest != nil || h.envelopes != nil }

// summary returns a receipt's summary of the envelope, the one that the manifest repeats if it
// repeats any. Only with no receipt is it the manifest's.
func (h *holdings) summary() Envelope {
	if h.envelopes == nil {
		return h.manifest.Envelope
	}
	if h.manifest == nil {
		return h.envelopes[0]
	}
	return h.envelopes[max(slices.IndexFunc(h.envelopes, h.manifest.Envelope.sameAs), 0)]
}

// rebuilt returns the manifest as the records and the folder bear it out. It needs a summary.
func (h *holdings) rebuilt() *Manifest {
	m := &Manifest{FormatVersion: formatVersion, Envelope: h.summary(), Files: []File{}, AuditChainHead: h.chainHead}
	for _, e := range h.all() {
		file := e.wanted()
		if file != nil {
			m.Files = append(m.Files, *file)
		}
		if file == nil || !h.folder.Has(e.Name) || e.gap != "" && !assess(e.facts).onRecord() {
			m.Gaps = append(m.Gaps, Gap{e.Item, cmp.Or(e.gap, ReasonMissing)})
		}
	}
	if h.unlisted != "" {
		m.Gaps = append(m.Gaps, Gap{Item{Kind: KindSigned}, h.unlisted})
	}
	return m
}

// manifestDamage says whether the manifest is gone, cannot be read, or disagrees with the
// records, about the envelope or about a file that is sound. The files must have been measured.
func (h *holdings) manifestDamage() Reason {
	misdescribed := func(e *entry) bool {
		described := e.gap == "" && e.claimed != nil && e.stored != nil && e.claimed.Item == e.Item && e.claimed.SHA256 == e.stored.SHA256
		return !described && h.unlisted == "" && assess(e.facts).onRecord()
	}
	switch {
	case errors.Is(h.manifestErr, fs.ErrNotExist):
		return ReasonMissing
	case h.manifestErr != nil, h.invented, !h.manifest.Envelope.sameAs(h.summary()), slices.ContainsFunc(h.all(), misdescribed):
		return ReasonAltered
	}
	return ""
}
