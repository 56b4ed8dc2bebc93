package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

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
				if r.faults = append(r.faults, err); id != "" {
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
		if r.digest, err = contractDigest(c); err != nil || b.again {
			return "", err
		}
		for _, key := range b.earlier.of(r.digest) {
			if keys[key] {
				continue
			}
			if id, err := b.account.sender.Check(ctx, key, c); id != "" && err == nil || errors.Is(err, send.ErrPending) {
				r.fault("key", fmt.Errorf("this contract was sent under the key %q, which a spreadsheet may have rewritten: "+
					"put that back, or pass --again to bill another envelope", key))
				break
			}
		}
	}
	return id, nil
}

// lookUp notes the state of a row's envelope. It returns only a failure that any row would meet.
func (r *batchRow) lookUp(ctx context.Context, sender *send.Sender) error {
	e, err := sender.Find(ctx, r.Key)
	r.conclude(rowSentBefore, e, err)
	if err == nil || concernsOneRow(err) {
		return nil
	}
	return err
}
