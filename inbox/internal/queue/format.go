package queue

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// This file is the stored format, which every later release must read. It is
// described in docs/inbox.md.

const (
	jobKind     = "bbsign_event"
	queueName   = "bbsign"
	jobTable    = "river_job"
	failedIndex = "bbsign_failed"
	markerTable = "bbsign_inbox" // empty; says that the River tables beside it are ours
)

// What River's job states mean here, as SQL conditions.
const (
	isWaiting  = "state IN ('available', 'retryable', 'scheduled')"
	isRunning  = "state = 'running'"
	isFailed   = "state IN ('cancelled', 'discarded')" // by our worker; by River, after too many crashes
	isFinished = "state = 'completed'"
)

// A record is an event as a job's arguments. Its fields are bytes, and so base64 in
// JSON, because databases rewrite JSON and PostgreSQL refuses some strings.
type record struct {
	ID   []byte `json:"id"`
	Type []byte `json:"type"`
	Body []byte `json:"body"`

	Tenant []byte `json:"tenant,omitempty"`

	worked bool // never stored; see worker.NextRetry
}

func (record) Kind() string { return jobKind }

func (record) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueName, UniqueOpts: river.UniqueOpts{ByState: rivertype.JobStates()}}
}

func uniqueKey(tenant, eventID []byte) []byte {
	id := sha256.Sum256(eventID)
	if len(tenant) == 0 {
		return id[:]
	}
	owner := sha256.Sum256(tenant)
	return append(id[:], owner[:]...)
}

// setUniqueKey replaces River's key with ours, which can be looked up by event id and
// does not depend on River's version.
func setUniqueKey(_ context.Context, job *rivertype.JobInsertParams) error {
	r, ok := job.Args.(record)
	if !ok {
		return fmt.Errorf("a job of kind %q does not belong in the inbox", job.Kind)
	}
	job.UniqueKey = uniqueKey(r.Tenant, r.ID)
	return nil
}
