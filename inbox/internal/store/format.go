package store

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// This file is the stored format, which every later release must read. It is
// described in docs/inbox.md.

// The names of an event's job.
const (
	JobTable = "river_job"
	JobKind  = "bbsign_event"

	plainQueue = "bbsign"
	// The first release works only plainQueue. It would run these events with no tenant.
	tenantQueue = "bbsign_tenant"
)

// RememberFor is how long a finished event is kept, and so how long its id is refused.
// Each database has a trigger that lets nothing delete an event sooner.
const RememberFor = 7 * 24 * time.Hour

// Queues lists what [QueueOf] can return.
var Queues = []string{plainQueue, tenantQueue}

// QueueOf returns the queue of a tenant's events.
func QueueOf(tenant string) string {
	if tenant == "" {
		return plainQueue
	}
	return tenantQueue
}

// A Record is an event as a job's arguments. Its fields are bytes, and so base64 in
// JSON, because databases rewrite JSON and PostgreSQL refuses some strings. The first
// release wrote only ID, Type and Body.
type Record struct {
	ID       []byte `json:"id"`
	Type     []byte `json:"type"`
	Tenant   []byte `json:"tenant,omitempty"`
	Envelope []byte `json:"envelope"` // see [EnvelopeKey]
	Trace    string `json:"trace,omitempty"`
	Body     []byte `json:"body"`
}

// Key is unique among the stored events.
func (r Record) Key() []byte {
	id := sha256.Sum256(r.ID)
	if len(r.Tenant) == 0 {
		return id[:]
	}
	tenant := sha256.Sum256(r.Tenant)
	return append(id[:], tenant[:]...)
}

// EnvelopeID finds the envelope's id in a body, even in one that is not a whole event.
func EnvelopeID(body []byte) string { return gjson.GetBytes(body, "data.envelope.id").Str }

// EnvelopeKey is short enough for an index, and the same in any letter case.
func EnvelopeKey(envelopeID string) []byte {
	sum := sha256.Sum256([]byte(strings.ToLower(envelopeID)))
	return sum[:9]
}

// Encode returns a field of a [Record] as SQL sees it.
func Encode[T ~string | []byte](field T) string {
	return base64.StdEncoding.EncodeToString([]byte(field))
}

// SQL for the parts of a job by which events are found. Each has an index, which a
// database uses only for exactly this text.
const (
	// StateSQL is the event's inbox.State. A failed event is cancelled by our worker, or
	// discarded by River after too many crashes.
	StateSQL = `(CASE WHEN kind <> '` + JobKind + `' THEN ''
		WHEN state = 'running' THEN 'running'
		WHEN state = 'completed' THEN 'finished'
		WHEN state = 'cancelled' OR state = 'discarded' THEN 'failed'
		WHEN attempt > 0 THEN 'retrying' ELSE 'waiting' END)`
	// EnvelopeSQL is the [EnvelopeKey], or empty for an event of the first release.
	EnvelopeSQL = `(coalesce(args ->> 'envelope', ''))`
	// IDPrefixSQL is the first [IDPrefixLength] characters of the encoded event id.
	IDPrefixSQL    = `(substr(args ->> 'id', 1, 48))`
	IDPrefixLength = 48
	// ArrivalSQL orders the events that share a state or an envelope. Given plain id, a
	// planner may walk the primary key and skip over every other event.
	ArrivalSQL = `(id + 0)`
)

// FailurePrefix starts each error that the worker stores. River stores errors too, for
// runs that never reported back, and those cost no retry.
const FailurePrefix = "bb-sign inbox: "
