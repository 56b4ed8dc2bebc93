package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const failedPageSize = 100

// ErrNotFailed means that no failed event has the id.
var ErrNotFailed = errors.New("no failed event has that id")

// Failure has the fields of inbox.Failure, which describes them.
type Failure struct {
	EventID    string
	Type       events.Type
	Raw        []byte
	ReceivedAt time.Time
	FailedAt   time.Time
	Attempts   int
	LastError  string
}

// Failed yields the failed events, oldest first. It holds no connection between them.
func (q *Queue) Failed(ctx context.Context) iter.Seq2[Failure, error] {
	return func(yield func(Failure, error) bool) {
		err := q.use("listing failed events", func() error {
			all, err := q.failedIDs(ctx)
			if err != nil {
				return err
			}
			// The CASE, and giving no states, leave the planner only the primary key.
			stillFailed := river.NewJobListParams().States().Where("CASE WHEN " + isFailed + " THEN true END").First(failedPageSize)
			for ids := range slices.Chunk(all, failedPageSize) {
				page, err := q.jobs.JobList(ctx, stillFailed.IDs(ids...))
				if err != nil {
					return err
				}
				for _, job := range page.Jobs {
					if failure, err := failureOf(job); err != nil || !yield(failure, nil) {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			yield(Failure{}, err)
		}
	}
}

// failedIDs reads them all at once. Asked for a page after a cursor, both databases go
// by the index on state and sort every failed job again for each page.
func (q *Queue) failedIDs(ctx context.Context) (ids []int64, err error) {
	var list string
	query := "SELECT coalesce(string_agg(CAST(id AS text), ','), '') FROM " + q.table + " WHERE " + isFailed
	if err := q.sql.QueryRow(ctx, query).Scan(&list); err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte("["+list+"]"), &ids)
	slices.Sort(ids)
	return ids, err
}

func failureOf(job *rivertype.JobRow) (Failure, error) {
	var r record
	if err := json.Unmarshal(job.EncodedArgs, &r); err != nil {
		return Failure{}, fmt.Errorf("job %d is not an event: %w", job.ID, err)
	}
	return Failure{
		EventID:    string(r.ID),
		Type:       events.Type(r.Type),
		Raw:        r.Body,
		ReceivedAt: job.CreatedAt,
		FailedAt:   *job.FinalizedAt,
		Attempts:   job.Attempt,
		LastError:  lastError(job),
	}, nil
}

// lastError takes River's words out of the job's last error.
func lastError(job *rivertype.JobRow) string {
	if len(job.Errors) == 0 {
		return ""
	}
	text := job.Errors[len(job.Errors)-1].Error
	if text == rescuedText {
		return "the process died or lost its database while the callback ran"
	}
	return strings.TrimPrefix(text, "JobCancelError: ")
}

// Retry makes a failed event wait for a worker. River's JobRetry would do that to a
// finished or discarded one too. The limit on runs never falls, since an event that
// could not be read still has its retries.
func (q *Queue) Retry(ctx context.Context, eventID string) error {
	limit := fmt.Sprintf("CASE WHEN max_attempts > attempt + %[1]d THEN max_attempts ELSE attempt + %[1]d END", 1+crashAllowance)
	return q.updateFailed(ctx, "retrying", eventID, "state = 'available', finalized_at = NULL, max_attempts = "+limit)
}

// Discard erases a failed event but leaves its key, as a finished job. Deleting the
// job would let a repeat of the event in.
func (q *Queue) Discard(ctx context.Context, eventID string) error {
	return q.updateFailed(ctx, "discarding", eventID, "state = 'completed', args = '{}', errors = NULL")
}

func (q *Queue) updateFailed(ctx context.Context, doing, eventID, changes string) error {
	return q.use(fmt.Sprintf("%s %.100q", doing, eventID), func() error {
		update := "UPDATE " + q.table + " SET " + changes + " WHERE " + isFailed + " AND unique_key = $1 RETURNING id"
		key := sql.Null[[]byte]{V: uniqueKey([]byte(webhooks.Tenant(ctx)), []byte(eventID)), Valid: true} // River can take bare bytes for JSON
		err := q.sql.QueryRow(ctx, update, key).Scan(new(int64))
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNotFailed
		}
		return err
	})
}
