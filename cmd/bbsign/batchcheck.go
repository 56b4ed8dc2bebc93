package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/send"
)

// check reports every fault of every row, and notes which rows were sent before.
func (b *batch) check(ctx context.Context) error {
	keys := map[string]bool{}
	for _, r := range b.rows {
		keys[r.Key] = true
	}
	var checks errgroup.Group
	checks.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range b.rows {
		checks.Go(func() error {
			if ctx.Err() == nil {
				id, err := withContract(r.order, func(c send.Contract) (string, error) { return b.checkRow(ctx, r, c, keys) })
				r.ID, r.faults = id, append(r.faults, err)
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
	case id != "":
		r.Result = rowSentBefore
	default:
		r.fault("key", b.account.checkLostZeros(ctx, r.Key, c, keys))
	}
	return id, nil
}

// checkLostZeros refuses the key 7 if its contract was sent as 007, a key that the sheet no
// longer has. A spreadsheet does that to a CSV file that it opens and saves.
func (a *account) checkLostZeros(ctx context.Context, key string, c send.Contract, keys map[string]bool) error {
	const widest = 12 // a longer number is also rounded, which shows
	if strings.Trim(key, "0123456789") != "" {
		return nil
	}
	for padded := "0" + key; len(padded) <= widest; padded = "0" + padded {
		if keys[padded] || !a.knows(ctx, padded) {
			continue
		}
		if _, err := a.sender.Check(ctx, padded, c); err == nil || errors.Is(err, send.ErrPending) {
			return fmt.Errorf("this contract was sent under the key %s, and a spreadsheet seems to have dropped its zeros: put them back", padded)
		}
	}
	return nil
}
