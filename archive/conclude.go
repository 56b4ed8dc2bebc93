package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A conclusion is what a pass came to, with the receipt and the manifest that say so.
type conclusion struct {
	outcome
	receipt receipt
}

// conclude decides on each file again, in the light of its transfer, and writes nothing.
func conclude(j job, h *holdings, o offer, results map[*entry]result) conclusion {
	summary, head := summarize(h.id, j.envelope), h.chainHead
	if j.unread != nil && h.hasSummary() { // the stored one may have the fields that this lacks
		summary = h.summary()
	}
	if given := o.certificate.ChainHead; given != nil {
		head = ChainHead{given.Seq, given.Hash}
	}
	c := conclusion{receipt: receipt{Envelope: summary, Partial: j.unread != nil, AuditChainHead: head}}
	c.manifest, c.finished = &Manifest{FormatVersion: formatVersion, Envelope: summary, Files: []File{}, AuditChainHead: head}, j.unread == nil

	for _, e := range h.all() {
		f, result := e.facts, results[e]
		if result.err != nil {
			f.obstacle = reasonFor(result.err)
		}
		if result.download != nil {
			c.noteDownload(h.id, f, *result.download)
			f = f.with(*result.download)
		}
		d := decide(f)
		if d.action == wait || d.action == giveUp {
			c.noteGap(h.id, e, d, cmp.Or(result.err, o.obstacle(e)))
		}
		doc, listed := o.documents[e.key()]
		if listed || e.onReceipt || e.Kind != KindSigned { // and not only in the manifest
			c.receipt.Items = append(c.receipt.Items, e.Item)
		}
		c.noteFile(d, doc)
	}
	if len(h.signed()) < documentCount(j.envelope) {
		c.manifest.Gaps, c.finished = append(c.manifest.Gaps, Gap{Item{Kind: KindSigned}, reasonFor(o.documentsErr)}), false
		c.problems.add(h.id, "", o.documentsErr)
	}
	if damage := h.manifestDamage(); damage != "" && (h.folder.Has(ManifestName) || h.envelopes != nil) {
		c.repaired = append(c.repaired, Problem{EnvelopeID: h.id, File: ManifestName, Reason: damage})
	}
	return c
}

func (c *conclusion) noteDownload(id string, before facts, download File) {
	if before.stored != nil && before.stored.SHA256 == download.SHA256 {
		return
	}
	c.fetched++
	if was := assess(before); was.standing != absent {
		c.repaired = append(c.repaired, Problem{EnvelopeID: id, File: before.Name, Reason: cmp.Or(was.damage, ReasonMismatch)})
	}
}

func (c *conclusion) noteGap(id string, e *entry, d decision, cause error) {
	if cause == nil { // only decide itself can have found an obstacle
		cause = fmt.Errorf("%w: bb-sign now gives %s", client.ErrHashMismatch, e.offered)
	}
	if damage := assess(e.facts).damage; damage != "" && damage != d.reason && e.unread == nil {
		cause = fmt.Errorf("the stored copy needs repair (%s): %w", damage, cause)
	}
	c.manifest.Gaps = append(c.manifest.Gaps, Gap{e.Item, d.reason})
	c.problems = append(c.problems, Problem{id, e.Name, d.reason, cause})
	c.finished = c.finished && d.action == giveUp
}

func (c *conclusion) noteFile(d decision, doc client.Document) {
	if d.file == nil {
		return
	}
	file := *d.file
	if doc.Signed != nil {
		file.OriginalSHA256, file.DeletesAt = doc.OriginalSHA256, doc.Signed.DeletesAt
	}
	c.manifest.Files = append(c.manifest.Files, file)
	if d.record {
		c.receipt.Files = append(c.receipt.Files, file)
	}
}

// write puts the receipt first, so that a manifest never says more than the records.
func (c *conclusion) write(ctx context.Context, h *holdings) error {
	if err := ctx.Err(); err != nil { // an interruption is no gap
		return err
	}
	data, err := json.Marshal(c.receipt)
	if err != nil {
		return err
	}
	if err := h.records.AddReceipt(ctx, data); err != nil {
		return err
	}
	return h.setManifest(ctx, c.manifest)
}

// setManifest leaves a manifest alone if it would not change.
func (h *holdings) setManifest(ctx context.Context, m *Manifest) error {
	data, err := m.encode()
	if err != nil || bytes.Equal(data, h.rawManifest) {
		return err
	}
	return h.folder.SetManifest(ctx, data)
}
