package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// The inbox inserts with its own SQL, because River's insert locks the row of a repeat
// and so can deadlock with the recording of its outcome. But an insert is the only way
// to tell River's workers to look for work. So after each commit River is asked to
// insert a job, and insertNothing answers in place of the database.

// wakeInterval lets a stream of events share one fetch, and that fetch's flush to disk.
// An event that follows a pause is fetched at once.
const wakeInterval = 10 * time.Millisecond

// A waker takes the signal that a queue has work.
type waker chan struct{}

// Wake has this process's workers look for the events of a queue without waiting for a poll.
func (q *Queue) Wake(queue string) {
	select {
	case q.wakers[queue] <- struct{}{}:
	default:
	}
}

func startWakers(ctx context.Context, jobs store.Client) map[string]waker {
	wakers := map[string]waker{}
	for _, queue := range store.Queues {
		wakers[queue] = make(waker, 1)
		go wakers[queue].run(ctx, jobs, queue)
	}
	return wakers
}

func (w waker) run(ctx context.Context, jobs store.Client, queue string) {
	for {
		select {
		case <-w:
			waking, cancel := context.WithTimeout(ctx, commitTimeout)
			_, _ = jobs.Insert(waking, jobArgs{}, &river.InsertOpts{Queue: queue}) // if it fails, the next poll finds the work
			cancel()
			time.Sleep(wakeInterval)
		case <-ctx.Done():
			return
		}
	}
}

func insertNothing(_ context.Context, jobs []*rivertype.JobInsertParams, _ func(context.Context) ([]*rivertype.JobInsertResult, error)) ([]*rivertype.JobInsertResult, error) {
	results := make([]*rivertype.JobInsertResult, len(jobs))
	for i, job := range jobs {
		results[i] = &rivertype.JobInsertResult{Job: &rivertype.JobRow{Queue: job.Queue, State: job.State}}
	}
	return results, nil
}
