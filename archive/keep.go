package archive

import (
	"context"
	"errors"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// maxPasses bounds how often keep starts again because another process got in between.
const maxPasses = 4

var errOvertaken = errors.New("other processes keep changing the envelope's records")

// keep brings a completed envelope's folder up to date.
//
// With no lock between processes, one may overwrite the manifest of another that knew
// more. So a manifest is derived from the files and the records, and is derived again if
// someone has added a record meanwhile.
func (a *Archive) keep(ctx context.Context, j job) (out outcome) {
	release, err := a.saving.acquire(ctx, j.id)
	if err != nil {
		out.problems.add(j.id, "", err)
		return out
	}
	defer release()
	for range maxPasses {
		earlier := out
		out, err = a.pass(ctx, j)
		out.fetched, out.missed, out.repaired = earlier.fetched+out.fetched, earlier.missed || out.missed, append(earlier.repaired, out.repaired...)
		if !errors.Is(err, errOvertaken) {
			break
		}
	}
	out.finished = out.finished && err == nil
	out.problems.add(j.id, "", err)
	return out
}

// pass observes, decides and acts, once.
func (a *Archive) pass(ctx context.Context, j job) (outcome, error) {
	h, o, err := a.observe(ctx, j.id, j.envelope)
	if err != nil {
		return outcome{}, err
	}
	// bb-sign holds the completion event back while the certificate is pending, so none is missed yet.
	missed := h.records.Empty() && h.folder.Empty() && reasonFor(o.evidenceErr) != ReasonCertificatePending

	results := transfers{client: a.client, holdings: h, offer: o, now: a.now(), insist: j.byHand}.run(ctx)
	c := conclude(j, h, o, results)
	if err := c.write(ctx, h); err != nil {
		return outcome{fetched: c.fetched, problems: c.problems}, err
	}
	c.missed = missed
	if c.finished {
		if err := a.markFinished(ctx, c.manifest); err != nil {
			return c.outcome, err
		}
	}
	overtaken, err := h.records.Outdated(ctx)
	if overtaken {
		err = errOvertaken
	}
	return c.outcome, err
}

// observe gathers the facts about each of an envelope's files.
func (a *Archive) observe(ctx context.Context, id string, envelope *client.Envelope) (*holdings, offer, error) {
	h, err := a.recallAfterOthers(ctx, id)
	if err != nil {
		return nil, offer{}, err
	}
	always := func(standing) bool { return true } // since the receipt will describe the seal
	h.measure(ctx, always)
	o := ask(ctx, a.client, envelope, h)
	o.addTo(h, envelope)
	h.measure(ctx, always) // the files that have only now got their names
	for _, e := range h.all() {
		if err := o.obstacle(e); err != nil {
			e.obstacle = reasonFor(err)
		}
	}
	return h, o, nil
}

// recallAfterOthers gives another process a moment to finish an envelope that it has just
// begun, so that the two do not each add a line to the audit trail. The sign of that is a fresh
// request for the evidence, and no receipt yet. The wait is short, since it may have been killed.
func (a *Archive) recallAfterOthers(ctx context.Context, id string) (*holdings, error) {
	const fresh, looks, pause = 10 * time.Second, 8, 250 * time.Millisecond
	for look := 1; ; look++ {
		h, err := recall(ctx, a.layout, id)
		if err != nil || look == looks || len(h.records.Receipts) > 0 || h.records.Count(layout.Asked, a.now(), fresh) == 0 {
			return h, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (a *Archive) markFinished(ctx context.Context, m *Manifest) error {
	if a.verifyQuota != nil && weigh(m).Unconfirmed == 0 {
		if err := a.layout.Set(ctx, layout.Verified, m.Envelope.ID); err != nil {
			return err
		}
	}
	return a.layout.Set(ctx, layout.Stored, m.Envelope.ID)
}
