package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

const (
	rowsAtOnce = 64
	// uploadShare is the most that rows under way may upload, and also the most that failed
	// rows may leave behind. Both together stay under bb-sign's allowance.
	uploadShare = send.MaxUnattachedBytes * 2 / 5
)

// sendRows sends until a failure that the next rows would meet too, or the end of ctx, and
// returns that cause. Rows under way get time to finish, so that few are left in doubt.
func sendRows(ctx context.Context, sender *send.Sender, rows []*batchRow) error {
	starting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	underWay, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(starting, func() { time.AfterFunc(stopGrace, abandon) })

	var (
		work      sync.WaitGroup
		room      = semaphore.NewWeighted(uploadShare)
		mu        sync.Mutex
		done      int
		abandoned int64 // bytes that failed rows may have uploaded
		bar       = progress{label: "Sending"}
	)
	defer bar.clear()
	bar.show(0, len(rows))
	for _, r := range rows {
		var size int64
		if r.ID == "" {
			size = r.order.size()
		}
		weight := min(max(size, uploadShare/rowsAtOnce), uploadShare)
		if room.Acquire(starting, weight) != nil {
			break
		}
		work.Go(func() {
			defer room.Release(weight)
			goOn, err := r.send(underWay, sender)
			mu.Lock()
			defer mu.Unlock()
			done++
			bar.show(done, len(rows))
			if err != nil && r.ID == "" {
				abandoned += size
			}
			if err != nil && (!goOn || abandoned > uploadShare) {
				stop(fmt.Errorf("stopped at row %d: %w", r.Row, err))
			}
		})
	}
	work.Wait()
	return context.Cause(starting)
}

// send also reports whether the next rows are worth trying.
func (r *batchRow) send(ctx context.Context, sender *send.Sender) (goOn bool, _ error) {
	e, err := withContract(r.order, func(c send.Contract) (*client.Envelope, error) {
		e, err := sender.Send(ctx, r.Key, c)
		goOn = err == nil || concernsOneRow(err)
		return e, err
	})
	r.conclude(rowSent, e, err)
	return goOn, err
}

// conclude gives the row its result, which is ifSent for an envelope that went to its signers.
func (r *batchRow) conclude(ifSent rowResult, e *client.Envelope, err error) {
	switch {
	case errors.Is(err, send.ErrPending):
		r.Result = rowPending
	case err != nil:
		r.Result = rowFailed
	case e.Status == events.EnvelopeStatusDraft:
		r.Result = rowDraft
	case e.Status == events.EnvelopeStatusCancelled:
		r.Result = rowCancelled
	default:
		r.Result = ifSent
	}
	if err == nil {
		r.ID, r.Status, r.Note = e.ID, e.Status, remark(e, r.order.contract)
		return
	}
	r.Error = err.Error()
	if billed, ok := errors.AsType[*send.EnvelopeError](err); ok {
		r.ID = billed.EnvelopeID
	}
}

// concernsOneRow tells a refusal of what a row holds from a quota, a credential or an outage.
func concernsOneRow(err error) bool {
	if refusal, ok := errors.AsType[*client.Error](err); ok && !errors.Is(err, client.ErrUnauthorized) {
		return errors.Is(err, client.ErrNotFound) || slices.Contains([]int{
			http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		}, refusal.StatusCode)
	}
	return errors.Is(err, send.ErrKeyReused) || errors.Is(err, client.ErrInvalidArgument)
}
