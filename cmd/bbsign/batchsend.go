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
	"github.com/binary-bridges-co/bb-sign-go/send"
)

const (
	rowsAtOnce = 32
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
	for _, r := range pendingLast(rows) {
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
			err := r.send(underWay, sender)
			mu.Lock()
			defer mu.Unlock()
			done++
			bar.show(done, len(rows))
			if err != nil && r.ID == "" {
				abandoned += size
			}
			if err != nil && (!concernsOneRow(err) || abandoned > uploadShare) {
				stop(fmt.Errorf("stopped at row %d: %w", r.Row, err))
			}
		})
	}
	work.Wait()
	return context.Cause(starting)
}

// pendingLast keeps rows that may wait minutes for a lost create from holding up the rest.
func pendingLast(rows []*batchRow) []*batchRow {
	var first, last []*batchRow
	for _, r := range rows {
		if r.Result == rowPending {
			last = append(last, r)
		} else {
			first = append(first, r)
		}
	}
	return append(first, last...)
}

func (r *batchRow) send(ctx context.Context, sender *send.Sender) error {
	e, err := withContract(r.order, func(c send.Contract) (*client.Envelope, error) { return sender.Send(ctx, r.Key, c) })
	if err == nil {
		if r.ID == "" {
			r.Result = rowSent
		}
		r.ID, r.Status = e.ID, e.Status
		return nil
	}
	r.Result, r.Error = rowFailed, err.Error()
	if errors.Is(err, send.ErrPending) {
		r.Result = rowPending
	}
	if billed, ok := errors.AsType[*send.EnvelopeError](err); ok {
		r.ID = billed.EnvelopeID
	}
	return err
}

// concernsOneRow tells a refusal of what a row holds from a quota, a credential or an outage.
func concernsOneRow(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Code != "" && slices.Contains([]int{
		http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
	}, refusal.StatusCode)
}
