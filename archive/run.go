package archive

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// Run keeps the archive up to date until ctx ends, and returns the error of ctx. It logs
// what [Archive.Ready] finds, and calls [Archive.Sync] now and then at each interval.
//
// What fails for a reason that a retry can mend, in a Sync or in an event, is tried again
// after a second, then after two, and so on up to the interval.
func (a *Archive) Run(ctx context.Context, every time.Duration) error {
	if every <= 0 {
		return errors.New("archive: Run: the interval must be positive")
	}
	if a.client == nil {
		return errNoClient
	}
	defer a.retries.start(every)()
	if err := a.Ready(ctx); err != nil && ctx.Err() == nil {
		a.logger().ErrorContext(ctx, "bb-sign archive cannot keep documents", "error", err)
	}
	var loops sync.WaitGroup
	loops.Go(func() { a.syncAtIntervals(ctx, every) })
	loops.Go(func() { a.retryWhenDue(ctx) })
	loops.Wait()
	return ctx.Err()
}

func (a *Archive) syncAtIntervals(ctx context.Context, every time.Duration) {
	for delay := time.Duration(0); ctx.Err() == nil; {
		next := time.Now().Add(every)
		report, err := a.trace.sync(ctx, func(ctx context.Context) (Report, error) {
			// A backlog for verify-by-file can take days, and must not hold up the next Sync.
			verifying, cancel := context.WithDeadline(ctx, next)
			defer cancel()
			return a.sync(ctx, verifying)
		})
		a.handOver(ctx, report, err)
		if err != nil {
			delay = longer(delay, every)
			next = time.Now().Add(delay)
		} else {
			delay = 0
		}
		select {
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
		}
	}
}

func (a *Archive) retryWhenDue(ctx context.Context) {
	for {
		jobs := a.retries.await(ctx)
		if jobs == nil {
			return
		}
		stuck := new(atomic.Int32)
		report, err := a.trace.sync(ctx, func(ctx context.Context) (Report, error) {
			report := a.forEach(ctx, slices.Collect(maps.Keys(jobs)), nil, func(id string) Report {
				return a.reportOn(ctx, a.visit(ctx, job{id: id, closedAs: jobs[id], stuck: stuck}))
			})
			report.Retry = true
			return report, ctx.Err()
		})
		a.handOver(ctx, report, err)
	}
}

// handOver logs what a report means for the whole archive, and calls WithOnSync.
func (a *Archive) handOver(ctx context.Context, report Report, err error) {
	log := a.logger()
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		log.ErrorContext(ctx, "bb-sign archive could not sync, and will try again", "error", err)
	case report.First:
		log.InfoContext(ctx, "bb-sign archive has no record of an earlier Sync: bb-sign's list very likely leaves out closed envelopes older than 30 days, so pass any such ids to Track or to 'bbsign archive repair'")
	case report.Missed > 0:
		log.WarnContext(ctx, "bb-sign envelopes closed with no event: see whether the webhook is disabled", "missed", report.Missed)
	}
	if a.onSync == nil {
		return
	}
	a.handingOver.Lock()
	defer a.handingOver.Unlock()
	failure := callback.Run(ctx, a.callbackTimeout, func(context.Context) error {
		a.onSync(report, err)
		return nil
	})
	if failure != nil && ctx.Err() == nil {
		log.ErrorContext(ctx, "bb-sign archive's WithOnSync callback failed", "error", failure)
	}
}
