package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// check reports every fault of every row, and notes what became of those that have an envelope.
func (b *batch) check(ctx context.Context) error {
	keys := map[string]bool{}
	for _, r := range b.rows {
		keys[r.Key] = true
	}
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(rowsAtOnce)
	for _, r := range b.rows {
		checks.Go(func() error {
			if ctx.Err() == nil {
				id, err := withContract(r.order, func(c send.Contract) (string, error) { return b.checkRow(ctx, r, c, keys) })
				if r.faults = append(r.faults, err); id != "" && errors.Join(r.faults...) == nil {
					return r.lookUp(ctx, b.account.sender)
				}
			}
			return context.Cause(ctx)
		})
	}
	if err := checks.Wait(); err != nil {
		return err
	}
	var faults []error
	for _, r := range b.rows {
		faults = append(faults, r.faults...)
	}
	return errors.Join(faults...)
}

// checkRow returns the id of the row's envelope, if it has one.
func (b *batch) checkRow(ctx context.Context, r *batchRow, c send.Contract, keys map[string]bool) (id string, err error) {
	if b.dryRun {
		req, err := c.Preview()
		if err == nil {
			r.Request = &req
		}
		if b.account == nil {
			if r.Key == "" {
				r.fault("key", errors.New("it is empty"))
			}
			return "", err
		}
	}
	r.order.contract.WorkspaceID, err = pickWorkspace(b.account.workspaces, r.workspace)
	r.fault("workspace", err)
	if r.Request != nil {
		r.Request.WorkspaceID = r.order.contract.WorkspaceID
	}
	id, err = b.account.sender.Check(ctx, r.Key, c)
	switch {
	case errors.Is(err, send.ErrPending):
		r.Result = rowPending
	case errors.Is(err, send.ErrKeyReused):
		r.fault("key", err)
	case err != nil:
		return "", err
	case id == "":
		if _, r.digest, err = identify(c); err != nil || b.again {
			return "", err
		}
		r.fault("key", b.checkNewKey(ctx, r, c, keys))
	}
	return id, nil
}

// checkNewKey refuses a contract that was sent under a key which the sheet no longer has. If
// key and title are both numbers or dates, the title may have been rewritten too, so it need not match.
func (b *batch) checkNewKey(ctx context.Context, r *batchRow, c send.Contract, inSheet map[string]bool) error {
	anyTitle := numberOrDate.MatchString(r.Key) && numberOrDate.MatchString(c.Title)
	for _, key := range b.earlier.of(r.digest) {
		if inSheet[key] {
			continue
		}
		id, err := b.account.sender.Check(ctx, key, c)
		if id != "" && (err == nil || anyTitle) || errors.Is(err, send.ErrPending) {
			return fmt.Errorf("this contract was sent under the key %q, which a spreadsheet may have rewritten: "+
				"put that back, or pass --again to bill another envelope", key)
		}
	}
	return nil
}

// lookUp notes the state of a row's envelope. It returns only a failure that any row would meet.
func (r *batchRow) lookUp(ctx context.Context, sender *send.Sender) error {
	e, err := sender.Find(ctx, r.Key)
	if err == nil && e.Status == events.EnvelopeStatusDraft {
		// For an envelope that exists, Draft only checks that it has what the row asks for.
		e, err = withContract(r.order, func(c send.Contract) (*client.Envelope, error) { return sender.Draft(ctx, r.Key, c) })
		if errors.Is(err, send.ErrKeyReused) {
			r.fault("key", err)
		}
	}
	r.conclude(rowSentBefore, e, err)
	if err == nil || concernsOneRow(err) {
		return nil
	}
	return err
}
