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

const (
	// warnAfter is longer than a create normally takes.
	warnAfter = 3 * time.Second
	// serverSkew is how far the clocks of bb-sign's own servers may differ.
	serverSkew = time.Minute
)

// A depth is how hard a search looks.
type depth int

const (
	// glance opens drafts, and other envelopes with the contract's title and signers. The
	// key's envelope is one of those, unless a person has changed and sent it in the web app.
	glance depth = iota
	// wide does the same, with a day's allowance for clocks and time zones.
	wide
	// thorough also opens every envelope that was made while the create could take effect.
	thorough
)

// resolve looks once for the envelope of a create that has had no answer, and records it.
// It is absent only if the look began after the create could take effect.
func (c *call) resolve(ctx context.Context, r record) (absent bool, err error) {
	waited, how := time.Since(r.Creating), thorough
	if waited <= c.settle {
		how = glance
	} else if c.canReuse(r) && c.rejected == "" {
		how = wide // if it misses, bb-sign refuses the next create, and a thorough look follows
	}
	r.Envelope, err = c.search(ctx, r, how)
	switch {
	case r.Envelope != "":
		return false, r.save(ctx, c.ledger)
	case err != nil && (how != glance || errors.Is(err, client.ErrUnauthorized)):
		return false, fmt.Errorf("looking for the envelope of a create that had no answer: %w", err)
	case how != glance:
		return true, checkStillListed(r.Uploads, time.Now())
	}
	if waited > warnAfter && !c.warned {
		c.warned = true
		c.logger().WarnContext(ctx, "a create has had no clear answer from bb-sign: looking for its envelope before making another",
			"until", r.Creating.Add(c.settle).Local().Format(time.TimeOnly))
	}
	return false, pause(ctx, c.waits)
}

// search returns the id of the envelope that holds the record's uploads. Without one, it
// returns an error if it could not open some envelope.
func (c *call) search(ctx context.Context, r record, how depth) (envelopeID string, unopened error) {
	first := r.Uploads.At.Add(-serverSkew)
	last := slices.MaxFunc([]time.Time{r.Uploads.At, r.Creating}, time.Time.Compare).Add(c.settle + time.Hour)
	params := client.ListEnvelopesParams{ToDate: new(last.Add(24 * time.Hour))}
	if how != glance {
		params.FromDate = new(first.Add(-24 * time.Hour))
	}
	for e, err := range c.client.AllEnvelopes(ctx, params) {
		_, unreadable := errors.AsType[*client.UnreadableError](err)
		if err != nil && (!unreadable || e.ID == "") {
			return "", err
		}
		if how == glance && !unreadable && e.CreatedAt.Before(first) {
			break
		}
		suspect := unreadable || e.Status == events.EnvelopeStatusDraft || r.Contract.resembles(e) ||
			how == thorough && e.CreatedAt.After(first) && e.CreatedAt.Before(last)
		if !suspect || c.others[e.ID] {
			continue
		}
		documents, err := c.client.ListEnvelopeDocuments(ctx, e.ID)
		if slices.ContainsFunc(documents, func(d client.Document) bool { return strings.EqualFold(d.ID, r.Uploads.IDs[0]) }) {
			return e.ID, nil
		}
		if err != nil && !errors.Is(err, client.ErrNotFound) {
			unopened = err
		}
		c.others[e.ID] = len(documents) > 0 // documents may be attached a moment after the create
	}
	return "", unopened
}

// checkStillListed refuses to take an envelope's absence from the list for proof, once it may
// have been archived.
func checkStillListed(u *uploads, now time.Time) error {
	if now.Sub(u.At) <= listedFor {
		return nil
	}
	return fmt.Errorf("a create of %s had no answer, and bb-sign may no longer list envelopes so old: "+
		"look for it in the web app, and use another key if it is not there", u.At.Format(time.DateOnly))
}
