package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// maxPasses bounds how often keep starts again because another process got in between.
const maxPasses = 4

// keep brings a completed envelope's folder up to date.
//
// With no lock between processes, one may overwrite the manifest of another that knew
// more. So a manifest is derived from the files and the records, and is derived again if
// someone has added a record meanwhile.
func (a *Archive) keep(ctx context.Context, j job, envelope *client.Envelope) (out outcome) {
	release, err := a.saving.acquire(ctx, j.id)
	if err != nil {
		out.problems.add(j.id, "", err)
		return out
	}
	defer release()
	for range maxPasses {
		var overtaken bool
		if overtaken, err = a.pass(ctx, j, envelope, &out); !overtaken || err != nil {
			break
		}
		err = errors.New("other processes keep changing the envelope's records")
	}
	out.finished = out.finished && err == nil
	out.problems.add(j.id, "", err)
	return out
}

// A task is one file on its way from a decision to a result.
type task struct {
	*entry
	facts    facts
	decision decision
	cause    error // of the obstacle in facts
	fetched  *File // what a download has put in the folder, or confirmed there
}

func (t *task) downloads() bool { return t.decision.action == fetch || t.decision.action == repair }

// decideWith decides in the light of what keeps bb-sign from giving the file, if anything does.
func (t *task) decideWith(obstacle error) {
	if t.cause = obstacle; obstacle != nil {
		t.facts.obstacle = reasonFor(obstacle)
	}
	t.decision = decide(t.facts)
}

// pass observes, decides and acts, once.
func (a *Archive) pass(ctx context.Context, j job, envelope *client.Envelope, out *outcome) (overtaken bool, err error) {
	h, o, err := a.observe(ctx, j.id, envelope)
	if err != nil {
		return false, err
	}
	untouched := h.records.Empty() && h.folder.Empty()

	var tasks []*task
	for _, e := range h.all() {
		t := &task{entry: e, facts: h.facts(e)}
		t.facts.archived = envelope.Archived
		t.decideWith(o.obstacle(e.Item, t.facts.trusted))
		tasks = append(tasks, t)
	}

	transfers{client: a.client, holdings: h, offer: o, now: a.now(), insist: j.byHand}.run(ctx, tasks)
	m, r := conclude(h, o, tasks, envelope, out)
	if err := ctx.Err(); err != nil { // an interruption is no gap
		return false, err
	}
	if err := write(ctx, h, m, r); err != nil {
		return false, err
	}
	out.manifest = m
	if damage := h.manifestDamage(); damage != "" && (h.folder.Has(ManifestName) || len(h.records.Receipts) > 0) {
		out.repaired = append(out.repaired, Problem{EnvelopeID: h.id, File: ManifestName, Reason: damage})
	}
	// bb-sign holds a completion back until its certificate is settled, so that one is not late.
	out.missed = out.missed || untouched && reasonFor(o.evidenceErr) != ReasonCertificatePending
	if out.finished {
		if err := a.markFinished(ctx, m); err != nil {
			return false, err
		}
	}
	return h.records.Outdated(ctx)
}

func (a *Archive) observe(ctx context.Context, id string, envelope *client.Envelope) (*holdings, offer, error) {
	h, err := a.recallAfterOthers(ctx, id)
	if err == nil {
		err = h.measure(ctx)
	}
	if err != nil {
		return nil, offer{}, err
	}
	o := ask(ctx, a.client, envelope, h)
	o.addTo(h)
	if err := h.measure(ctx); err != nil { // the files that have only now got their names
		return nil, offer{}, err
	}
	return h, o, h.inspect(ctx, h.all())
}

// recallAfterOthers gives another process a moment to finish an envelope that it has just
// begun, so that the two do not each add a line to the audit trail. The sign of that is a fresh
// request for the evidence, and no receipt yet. The wait is short, since it may have been killed.
func (a *Archive) recallAfterOthers(ctx context.Context, id string) (*holdings, error) {
	const fresh, looks, pause = 10 * time.Second, 8, 250 * time.Millisecond
	for look := 1; ; look++ {
		h, err := recall(ctx, a.layout, id)
		if err != nil || look == looks || len(h.records.Receipts) > 0 || h.records.Requests(a.now(), fresh) == 0 {
			return h, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// conclude says in out what the tasks came to. It returns the manifest, and a receipt if
// there is anything to put on record.
func conclude(h *holdings, o offer, tasks []*task, envelope *client.Envelope, out *outcome) (*Manifest, *receipt) {
	r := &receipt{Envelope: summarize(h.id, envelope), AuditChainHead: h.chainHead}
	if head := o.certificate.ChainHead; head != nil {
		r.AuditChainHead = ChainHead{head.Seq, head.Hash}
	}
	m := &Manifest{FormatVersion: formatVersion, Envelope: r.Envelope, Files: []File{}, AuditChainHead: r.AuditChainHead}
	_, onRecord := h.recorded(r.Envelope)
	news := !onRecord || r.AuditChainHead != h.chainHead
	out.problems, out.finished = nil, true

	for _, t := range tasks {
		doc, listed := o.documents[t.key()]
		if listed || t.onReceipt || t.Kind != KindSigned {
			r.Items, news = append(r.Items, t.Item), news || !t.onReceipt
		}
		file, proven := t.result(doc)
		if proven {
			r.Files, news = append(r.Files, *file), news || t.keptAs(file.SHA256) == nil || file.ConfirmedBy.outranks(t.facts.rank)
		}
		if t.fetched != nil && t.fetched.SHA256 != t.stored.SHA256 {
			out.fetched++
			if t.facts.expected {
				out.repaired = append(out.repaired, Problem{EnvelopeID: h.id, File: t.Name, Reason: cmp.Or(t.decision.reason, ReasonMismatch)})
			}
		}
		if file == nil {
			file = h.described(t.entry)
			m.Gaps = append(m.Gaps, Gap{t.Item, t.decision.reason})
			out.problems = append(out.problems, t.problem(h.id))
			out.finished = out.finished && t.decision.action == giveUp
		}
		if file != nil {
			m.Files = append(m.Files, *file)
		}
	}
	if len(h.signed()) < documentCount(envelope) {
		m.Gaps = append(m.Gaps, Gap{Item{Kind: KindSigned}, reasonFor(o.documentsErr)})
		out.problems.add(h.id, "", o.documentsErr)
		out.finished = false
	}
	if !news {
		r = nil
	}
	return m, r
}

// result describes the file that the folder now has, or is nil for a gap. The file is not
// proven if it stays on the manifest's word alone.
func (t *task) result(doc client.Document) (_ *File, proven bool) {
	if t.decision.action == wait || t.decision.action == giveUp {
		return nil, false
	}
	file := *cmp.Or(t.fetched, t.keptAs(t.stored.SHA256), &File{Item: t.Item, Size: t.stored.Size, SHA256: t.stored.SHA256, Seal: t.seal})
	if doc.Signed != nil {
		file.OriginalSHA256, file.DeletesAt = doc.OriginalSHA256, doc.Signed.DeletesAt
	}
	switch {
	case slices.Contains(t.facts.trusted, file.SHA256):
		return new(file.confirmedBy(t.facts.rank)), true
	case t.fetched != nil:
		return &file, true
	}
	return new(file.confirmedBy("")), t.decision.action == adopt
}

func (t *task) problem(id string) Problem {
	p := Problem{id, t.Name, t.decision.reason, t.cause}
	if damage := t.facts.damage(); damage != "" && damage != p.Reason {
		p.Err = fmt.Errorf("the stored copy needs repair (%s): %w", damage, t.cause)
	}
	return p
}

// write puts the receipt first, so that a manifest never says more than the records.
func write(ctx context.Context, h *holdings, m *Manifest, r *receipt) error {
	if r != nil {
		data, err := json.Marshal(r)
		if err != nil {
			return err
		}
		if err := h.records.AddReceipt(ctx, data); err != nil {
			return err
		}
	}
	return h.setManifest(ctx, m)
}

// setManifest leaves a manifest alone if it would not change.
func (h *holdings) setManifest(ctx context.Context, m *Manifest) error {
	data, err := m.encode()
	if err != nil || bytes.Equal(data, h.rawManifest) {
		return err
	}
	return h.folder.SetManifest(ctx, data)
}

func (a *Archive) markFinished(ctx context.Context, m *Manifest) error {
	if a.verifyQuota != nil && weigh(m).Unconfirmed == 0 {
		if err := a.layout.Set(ctx, layout.Verified, m.Envelope.ID); err != nil {
			return err
		}
	}
	return a.layout.Set(ctx, layout.Stored, m.Envelope.ID)
}
