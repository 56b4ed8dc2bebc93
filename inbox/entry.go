package inbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// A State is how far an event has got.
type State string

// An event is in one of these states.
const (
	Waiting  State = "waiting"  // for its first run
	Retrying State = "retrying" // it has run before, and waits to run again
	Running  State = "running"
	Failed   State = "failed" // the inbox has stopped trying, and keeps it until Retry or Discard
	Finished State = "finished"
)

// States returns every [State].
func States() []State { return []State{Waiting, Retrying, Running, Failed, Finished} }

// An Entry is a stored event.
type Entry struct {
	// EventID is what Retry, Replay and Discard take.
	EventID string
	// Tenant is empty if the event was stored with none.
	Tenant string
	Type   events.Type
	// EnvelopeID is empty if the event has no envelope.
	EnvelopeID string
	State      State
	// Attempts is how many times a worker took the event.
	Attempts int
	// LastError is the start of the last error's text, with the stack of a panic.
	LastError  string
	ReceivedAt time.Time
	// NextRun is when a waiting or retrying event is due. It is zero for the others.
	NextRun time.Time
	// EndedAt is when the event finished or failed. It is zero for the others.
	EndedAt time.Time
	// Raw is the exact bytes that were signed. They hold personal data.
	Raw []byte
}

// A job is an entry with the id of its row.
type job struct {
	Entry
	id int64
}

// jobColumns is what scanJob reads.
func (o *operator) jobColumns() string {
	d := o.db.Dialect()
	return strings.Join([]string{
		store.ArrivalSQL + " AS arrival", store.StateSQL, "attempt", d.Args, "coalesce(" + d.LastError + ", '')", "state = 'discarded'",
		o.micros("created_at"), o.micros("scheduled_at"), o.micros("finalized_at"),
	}, ", ")
}

func scanJob(row store.Row) (j job, err error) {
	var (
		args                 []byte
		r                    store.Record
		crashed              bool
		received, due, ended int64
	)
	if err := row.Scan(&j.id, &j.State, &j.Attempts, &args, &j.LastError, &crashed, &received, &due, &ended); err != nil {
		return j, err
	}
	if err := json.Unmarshal(args, &r); err != nil {
		return j, fmt.Errorf("job %d is not an event: %w", j.id, err)
	}
	j.EventID, j.Tenant, j.Type, j.Raw = string(r.ID), string(r.Tenant), events.Type(r.Type), r.Body
	j.EnvelopeID, j.LastError, j.ReceivedAt = store.EnvelopeID(r.Body), ownWords(j.LastError), time.UnixMicro(received)
	switch j.State {
	case Waiting, Retrying:
		j.NextRun = time.UnixMicro(due)
	case Failed, Finished:
		j.EndedAt = time.UnixMicro(ended)
	}
	if crashed {
		j.LastError = "the process died or lost its database while the callback ran"
	}
	return j, nil
}

// cancelPrefix is what River puts before the last error of a failed event.
var cancelPrefix = river.JobCancel(errors.New("")).Error()

// ownWords returns a stored error as the callback gave it.
func ownWords(stored string) string {
	return strings.TrimPrefix(strings.TrimPrefix(stored, cancelPrefix), store.FailurePrefix)
}
