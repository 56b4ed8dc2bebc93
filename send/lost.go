package send

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// warnAfter is longer than a create normally takes.
const warnAfter = 3 * time.Second

// resolve looks once for the envelope of a create that has had no answer, and records it.
// It is absent only if the look began after the create could take effect.
func (c *call) resolve(ctx context.Context, r record) (absent bool, err error) {
	waited := time.Since(r.Creating)
	settled := waited > c.settle
	slack := time.Minute // between the clocks of bb-sign's servers
	if settled {
		slack = 24 * time.Hour // the last look must not miss
	}
	r.Envelope, err = c.search(ctx, r, r.Uploads.At.Add(-slack))
	switch {
	case r.Envelope != "":
		return false, r.save(ctx, c.ledger)
	case err != nil && (settled || errors.Is(err, client.ErrUnauthorized)):
		return false, fmt.Errorf("looking for the envelope of a create that had no answer: %w", err)
	case settled:
		return true, nil
	}
	if waited > warnAfter && !c.warned {
		c.warned = true
		c.logger().WarnContext(ctx, "a create has had no answer from bb-sign: looking for its envelope before making another",
			"until", r.Creating.Add(c.settle).Local().Format(time.TimeOnly))
	}
	return false, pause(ctx, c.waits)
}

// search returns the id of the envelope that holds the record's uploads, if there is one.
//
// That envelope is a draft, unless a person has sent or cancelled it in the web app. So it
// opens every draft, and of the rest those with the contract's title and signers.
func (c *call) search(ctx context.Context, r record, since time.Time) (envelopeID string, _ error) {
	until := slices.MaxFunc([]time.Time{r.Uploads.At, r.Creating}, time.Time.Compare).Add(2 * uploadLife)
	for e, err := range c.client.AllEnvelopes(ctx, client.ListEnvelopesParams{FromDate: &since, ToDate: &until}) {
		_, unreadable := errors.AsType[*client.UnreadableError](err)
		if err != nil && (!unreadable || e.ID == "") {
			return "", err
		}
		if c.others[e.ID] || !unreadable && e.Status != events.EnvelopeStatusDraft && !r.Contract.resembles(e) {
			continue
		}
		documents, err := c.client.ListEnvelopeDocuments(ctx, e.ID)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(documents, func(d client.Document) bool { return strings.EqualFold(d.ID, r.Uploads.IDs[0]) }) {
			return e.ID, nil
		}
		c.others[e.ID] = len(documents) > 0 // documents may be attached a moment after the create
	}
	return "", nil
}
