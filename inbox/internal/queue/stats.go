package queue

import (
	"context"
	"time"
)

const drainInterval = 25 * time.Millisecond

// Stats has the fields of inbox.Stats, which describes them.
type Stats struct {
	Waiting       int
	Running       int
	Failed        int
	Finished      int
	OldestWaiting time.Duration
}

// Stats counts the events of all replicas, at one moment.
func (q *Queue) Stats(ctx context.Context) (Stats, error) {
	var s Stats
	err := q.use("counting events", func() error {
		var oldestID int64
		query := "SELECT " + q.count(isWaiting) + ", " + q.count(isRunning) + ", " + q.count(isFailed) + ", " + q.count(isFinished) +
			", (SELECT coalesce(min(id), 0) FROM " + q.table + " WHERE " + isWaiting + ")"
		err := q.sql.QueryRow(ctx, query).Scan(&s.Waiting, &s.Running, &s.Failed, &s.Finished, &oldestID)
		if err != nil || s.Waiting == 0 {
			return err
		}
		oldest, err := q.jobs.JobGet(ctx, oldestID)
		if err != nil {
			return err
		}
		s.OldestWaiting = max(time.Since(oldest.CreatedAt), 0) // the database has its own clock
		return nil
	})
	return s, err
}

// Drain returns once no event is waiting or running.
func (q *Queue) Drain(ctx context.Context) error {
	return q.use("draining", func() error {
		for {
			var unfinished int
			err := q.sql.QueryRow(ctx, "SELECT "+q.count(isWaiting)+" + "+q.count(isRunning)).Scan(&unfinished)
			if err != nil || unfinished == 0 {
				return err
			}
			select {
			case <-time.After(drainInterval):
			case <-q.closing:
				return ErrClosed
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
}

func (q *Queue) count(condition string) string {
	return "(SELECT count(*) FROM " + q.table + " WHERE " + condition + ")"
}
