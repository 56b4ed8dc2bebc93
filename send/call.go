package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

const (
	// maxCreates is how many creates with no answer one call makes. Each costs the settle time.
	maxCreates = 2
	// uploadLife is how long bb-sign keeps an upload that has joined no envelope.
	uploadLife = 24 * time.Hour
	// listedFor is how long after its creation an envelope is sure to be in bb-sign's list.
	listedFor = 30 * 24 * time.Hour
)

// A call takes a key to its envelope. It reads the key's record, takes the one step that
// the record calls for, and reads it again:
//
//	nothing        upload the files, then note their ids and create
//	a create       look for its envelope, until it is found or can no longer appear
//	an envelope    done
//
// Only the caller whose write to the ledger wins may create, so callers need no other lock.
type call struct {
	*Sender
	key   string
	order *order // nil if the call may not create
	waits *backoff.ExponentialBackOff

	fresh      *uploads         // what this call uploaded
	created    *client.Envelope // what this call created
	rejected   string           // the first id of recorded uploads with which a create was refused
	failure    error            // of this call's last create
	unanswered int              // creates of this call

	unsettled bool            // whether an error would leave the outcome open
	warned    bool            // of a long wait
	others    map[string]bool // envelopes that are known not to be the key's
}

func (s *Sender) newCall(key string, o *order) *call {
	waits := newWaits()
	waits.MaxInterval = min(waits.MaxInterval, s.settle/10)
	return &call{Sender: s, key: key, order: o, waits: waits, others: map[string]bool{}}
}

func (c *call) envelope(ctx context.Context) (*client.Envelope, error) {
	for {
		r, err := load(ctx, c.ledger, c.key)
		if err == nil && r.Envelope != "" {
			return c.recorded(ctx, r)
		} else if err == nil {
			err = c.step(ctx, r)
		}
		switch {
		case err == nil, errors.Is(err, ErrConflict):
		case c.created != nil:
			return nil, named(&EnvelopeError{c.created.ID, err})
		case c.unsettled && c.failure != nil:
			return nil, named(pending(ctx, fmt.Errorf("%w, after: %w", err, c.failure)))
		case c.unsettled:
			return nil, named(pending(ctx, err))
		default:
			return nil, named(err)
		}
	}
}

func (c *call) recorded(ctx context.Context, r record) (*client.Envelope, error) {
	if err := checkReuse(r, c.order); err != nil {
		return nil, named(err)
	}
	if c.created != nil && c.created.ID == r.Envelope {
		return c.created, nil
	}
	e, err := c.client.GetEnvelope(ctx, r.Envelope)
	if errors.Is(err, client.ErrNotFound) {
		err = fmt.Errorf("the ledger has it for this key, but this credential cannot see it: %w", err)
	}
	if err == nil && c.order != nil {
		err = c.order.checkDraft(r, e)
	}
	if err != nil {
		return nil, named(&EnvelopeError{r.Envelope, err})
	}
	return e, nil
}

func (c *call) step(ctx context.Context, r record) error {
	if c.unsettled = r.inDoubt(); c.unsettled {
		absent, err := c.resolve(ctx, r)
		if c.unsettled = !absent; !absent || err != nil {
			return err
		}
	}
	switch {
	case c.order == nil:
		return ErrNoEnvelope
	case c.canReuse(r) && r.Uploads.IDs[0] == c.rejected && !mayHaveLapsed(r.Uploads, c.failure):
		return c.failure
	case c.unanswered == maxCreates:
		c.unsettled = true
		return errors.New("no create got a clear answer")
	case c.canReuse(r) && r.Uploads.IDs[0] != c.rejected:
		return c.create(ctx, r, r.Uploads)
	case c.fresh == nil:
		return c.upload(ctx, r)
	case r.inDoubt():
		if err := c.checkLapse(r.Uploads); err != nil {
			return err
		}
	}
	return c.create(ctx, r, c.fresh)
}

// canReuse reports whether the recorded uploads are of the contract's files. A document joins
// one envelope only, so with an earlier create's uploads bb-sign itself refuses a second envelope.
func (c *call) canReuse(r record) bool {
	return c.order != nil && r.Uploads != nil && r.Contract.Files == c.order.fingerprint.Files &&
		(r.inDoubt() || r.Contract.FileNames == c.order.fingerprint.FileNames)
}

// upload lets one caller upload at a time, or many callers would fill bb-sign's allowance
// with copies. It does no harm if another takes over from one who is slow, or dead.
func (c *call) upload(ctx context.Context, r record) (err error) {
	patience := 2*time.Second + time.Duration(totalSize(c.order.files)>>20)*time.Second
	if c.unsettled = time.Since(r.Uploading).Abs() < min(patience, c.settle); c.unsettled {
		return pause(ctx, c.waits)
	}
	r.Uploading = time.Now().UTC()
	if err := r.save(ctx, c.ledger); err != nil {
		return err
	}
	if c.fresh, err = uploadAll(ctx, c.client, c.order.files); err != nil {
		r.Uploading = time.Time{}
		_ = r.save(ctx, c.ledger) // it only spares the next caller a short wait
	}
	return err
}

func (c *call) create(ctx context.Context, r record, u *uploads) error {
	began, before := time.Now(), r
	r.Contract, r.Uploads, r.Uploading, r.Creating = c.order.fingerprint, u, time.Time{}, began.UTC()
	r.LinkHours = c.order.request.LinkTTLHours
	if err := r.save(ctx, c.ledger); err != nil {
		return err
	}
	c.waits.Reset()
	limited, cancel := context.WithDeadline(ctx, began.Add(min(c.settle/2, time.Minute)))
	defer cancel()
	req := c.order.requestFor(u.IDs)
	c.created, c.failure = c.client.CreateEnvelope(limited, req)
	switch {
	case c.failure == nil:
		r.Envelope = c.created.ID
		return r.save(ctx, c.ledger)
	case errors.Is(c.failure, client.ErrOutcomeUnknown):
		c.unsettled = true
		c.unanswered++
		return nil
	case refusalOf(c.failure).StatusCode == http.StatusBadRequest && c.order.request.LinkTTLHours == 0 && req.LinkTTLHours > wholeHours(DefaultLinkTTL):
		c.failure = fmt.Errorf("%w (links were to last %d hours, until the expiry; if that is too long, set their lifetime)", c.failure, req.LinkTTLHours)
	}

	// This create did nothing, so the key is as free as it was.
	if r.Creating = (time.Time{}); u != c.fresh && before.inDoubt() {
		r.Contract, r.LinkHours, r.Creating = before.Contract, before.LinkHours, before.Creating
	}
	if err := r.save(ctx, c.ledger); err != nil && !errors.Is(err, ErrConflict) {
		return fmt.Errorf("%w, after: %w", err, c.failure)
	}
	if u == c.fresh {
		return c.failure
	}
	// The recorded uploads may have lapsed, or an earlier create may just have taken them.
	c.rejected = u.IDs[0]
	return nil
}

// mayHaveLapsed reports whether a create may have failed because its uploads are gone.
// bb-sign does not publish how it refuses those.
func mayHaveLapsed(u *uploads, failure error) bool {
	refusal := refusalOf(failure)
	aboutTheRequest := refusal.StatusCode/100 == 4 && refusal.StatusCode != http.StatusTooManyRequests
	return refusal.Code == client.ErrorCodeNotFound || aboutTheRequest && time.Since(u.At) > uploadLife
}

// checkLapse allows new uploads to replace those of a create that had no answer, unless the
// old ones may be in an envelope that the list does not show. Both times are bb-sign's.
func (c *call) checkLapse(old *uploads) error {
	if old.IDs[0] == c.rejected && c.fresh.At.Sub(old.At) < uploadLife {
		return fmt.Errorf("an earlier create had no answer, and its files seem to be in an envelope that this credential cannot see: %w", c.failure)
	}
	return checkStillListed(old, c.fresh.At)
}

// refusalOf returns the answer behind err, or an empty one.
func refusalOf(err error) *client.Error {
	refusal, _ := errors.AsType[*client.Error](err)
	return cmp.Or(refusal, &client.Error{})
}
