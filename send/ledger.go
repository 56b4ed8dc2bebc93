package send

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Ledger keeps one small record for each key. All who send under a key must share one
// ledger, and it must last as long as the key may be used again. [Dir] and [SQL] return
// ledgers that are safe for concurrent use, by any number of processes.
//
// An id is the SHA-256 of a key, as 64 lower-case hex digits. A record is JSON.
type Ledger interface {
	// Read returns the newest record and its version, which is 0 if there is none.
	Read(ctx context.Context, id string) (record []byte, version int64, err error)
	// Write stores the version after the given one, durably. It stores nothing and
	// returns [ErrConflict] if that exists already.
	Write(ctx context.Context, id string, after int64, record []byte) error
}

// ErrConflict is a [Ledger]'s answer to a write when the record has changed since it was read.
var ErrConflict = errors.New("the record has changed since it was read")

const (
	recordFormat = 1
	// writeTimeout takes the place of the caller's context, since a write that is cut off
	// leaves the key in doubt.
	writeTimeout = 30 * time.Second
)

// A record is how far a key has come. docs/sending.md describes it as a stored format.
type record struct {
	Format int `json:"format"`
	// Uploading is when a caller last began to upload.
	Uploading time.Time   `json:"uploading,omitzero"`
	Contract  fingerprint `json:"contract,omitzero"`
	Uploads   *uploads    `json:"uploads,omitzero"`
	// LinkHours is the LinkTTL that the contract gave, which bb-sign does not tell.
	LinkHours int32 `json:"linkHours,omitzero"`
	// Creating is when the last create began that bb-sign did not refuse.
	Creating time.Time `json:"creating,omitzero"`
	Envelope string    `json:"envelope,omitzero"`

	id      string
	version int64
}

// inDoubt reports whether an envelope may exist whose id is not recorded.
func (r record) inDoubt() bool { return r.Envelope == "" && !r.Creating.IsZero() }

// mayHaveEnvelope is false only if the key is certainly free.
func (r record) mayHaveEnvelope() bool { return r.Envelope != "" || r.inDoubt() }

func load(ctx context.Context, ledger Ledger, key string) (record, error) {
	if key == "" {
		return record{}, Problems{{"key", errors.New("it is empty")}}
	}
	r := record{id: digest(key)}
	data, version, err := ledger.Read(ctx, r.id)
	if r.version = version; err == nil && version > 0 {
		err = r.decode(data)
	}
	if err != nil {
		return r, fmt.Errorf("reading record %s of the ledger: %w", r.id, err)
	}
	return r, nil
}

func (r *record) decode(data []byte) error {
	err := json.Unmarshal(data, r)
	switch {
	case r.Format > recordFormat:
		return fmt.Errorf("it has format %d, from a later release of the SDK", r.Format)
	case err != nil:
		return fmt.Errorf("it is damaged: %w", err)
	case r.Format != recordFormat, r.Uploads == nil && r.inDoubt(), r.Uploads != nil && len(r.Uploads.IDs) == 0:
		return errors.New("it is damaged: a part is missing")
	}
	return nil
}

// save writes r as the next version, and moves r on to that.
func (r *record) save(ctx context.Context, ledger Ledger) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	r.Format = recordFormat
	data, err := json.Marshal(r)
	if err == nil {
		err = ledger.Write(ctx, r.id, r.version, data)
	}
	if err != nil {
		return fmt.Errorf("writing to the ledger: %w", err)
	}
	r.version++
	return nil
}
