package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A lease is what an agency asks to have signed.
type lease struct {
	Title, Name, Email string
	PDF                []byte
}

// A leaseID is an agency and its own name for a lease.
type leaseID struct{ agency, name string }

// A table keeps leases in PostgreSQL or SQLite.
type table struct{ db *sql.DB }

// A status is never updated. Each one that an envelope reaches is a row, and the furthest
// counts, so reports can come late, twice, or before the lease has its envelope's id.
var schema = []string{
	`CREATE TABLE IF NOT EXISTS leases (agency text, name text, lease bytea NOT NULL, envelope text,
		refusal text NOT NULL DEFAULT '', refused_at bigint NOT NULL DEFAULT 0, PRIMARY KEY (agency, name))`,
	`CREATE INDEX IF NOT EXISTS unsent_leases ON leases (agency, name) WHERE envelope IS NULL`,
	`CREATE TABLE IF NOT EXISTS statuses (agency text, envelope text, status text, PRIMARY KEY (agency, envelope, status))`,
}

// createPrivate makes a file that only its owner can read, unless it exists. SQLite would let
// every user of the machine read the leases.
func createPrivate(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func openTable(ctx context.Context, db *sql.DB) (table, error) {
	for _, statement := range schema {
		_, err := db.ExecContext(ctx, statement)
		if err != nil { // of two replicas that create a table at once, one fails
			_, err = db.ExecContext(ctx, statement)
		}
		if err != nil {
			return table{}, err
		}
	}
	return table{db}, nil
}

var errOtherLease = errors.New("another lease has that name")

// add can be repeated with the same lease.
func (t table) add(ctx context.Context, id leaseID, l lease) error {
	record, err := json.Marshal(l)
	if err != nil {
		return err
	}
	var stored []byte
	err = t.db.QueryRowContext(ctx, `INSERT INTO leases (agency, name, lease) VALUES ($1, $2, $3)
		ON CONFLICT (agency, name) DO UPDATE SET name = excluded.name RETURNING lease`, id.agency, id.name, record).Scan(&stored)
	if err == nil && !bytes.Equal(stored, record) {
		return errOtherLease
	}
	return err
}

func (t table) get(ctx context.Context, id leaseID) (l lease, err error) {
	var record []byte
	if err := t.db.QueryRowContext(ctx, `SELECT lease FROM leases WHERE agency = $1 AND name = $2`, id.agency, id.name).Scan(&record); err != nil {
		return l, err
	}
	err = json.Unmarshal(record, &l)
	return l, err
}

// unsent leaves out the leases that bb-sign has refused within the last hour.
func (t table) unsent(ctx context.Context) (ids []leaseID, err error) {
	var id leaseID
	err = t.each(ctx, []any{&id.agency, &id.name}, func() { ids = append(ids, id) },
		`SELECT agency, name FROM leases WHERE envelope IS NULL AND refused_at < $1`, time.Now().Add(-time.Hour).Unix())
	return ids, err
}

func (t table) sent(ctx context.Context, id leaseID, envelopeID string) error {
	_, err := t.db.ExecContext(ctx, `UPDATE leases SET envelope = $1, refusal = '' WHERE agency = $2 AND name = $3`, envelopeID, id.agency, id.name)
	return err
}

func (t table) refused(ctx context.Context, id leaseID, why string) error {
	_, err := t.db.ExecContext(ctx, `UPDATE leases SET refusal = $1, refused_at = $2 WHERE agency = $3 AND name = $4 AND envelope IS NULL`,
		why, time.Now().Unix(), id.agency, id.name)
	return err
}

func (t table) reached(ctx context.Context, agency, envelopeID string, status events.EnvelopeStatus) error {
	_, err := t.db.ExecContext(ctx, `INSERT INTO statuses VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, agency, envelopeID, string(status))
	return err
}

// progress is how far a lease has come. Its status is DRAFT until it is sent.
type progress struct {
	EnvelopeID string                `json:"envelopeId,omitzero"`
	Status     events.EnvelopeStatus `json:"status"`
	Refusal    string                `json:"refusal,omitzero"` // why bb-sign would not take it
}

func (t table) progress(ctx context.Context, id leaseID) (p progress, err error) {
	p.Status = events.EnvelopeStatusDraft
	err = t.db.QueryRowContext(ctx, `SELECT coalesce(envelope, ''), refusal FROM leases WHERE agency = $1 AND name = $2`,
		id.agency, id.name).Scan(&p.EnvelopeID, &p.Refusal)
	if err != nil {
		return p, err
	}
	var status events.EnvelopeStatus
	err = t.each(ctx, []any{&status}, func() {
		if status.After(p.Status) {
			p.Status = status
		}
	}, `SELECT status FROM statuses WHERE agency = $1 AND envelope = $2`, id.agency, p.EnvelopeID)
	return p, err
}

// each scans each row of a query into the same variables, and then calls row.
func (t table) each(ctx context.Context, into []any, row func(), query string, args ...any) error {
	rows, err := t.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return errors.Join(err, rows.Close())
		}
		row()
	}
	return rows.Err()
}
