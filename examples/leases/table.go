package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"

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
	`CREATE TABLE IF NOT EXISTS leases (agency text, name text, lease bytea NOT NULL, envelope text, PRIMARY KEY (agency, name))`,
	`CREATE INDEX IF NOT EXISTS unsent_leases ON leases (agency, name) WHERE envelope IS NULL`,
	`CREATE TABLE IF NOT EXISTS statuses (agency text, envelope text, status text, PRIMARY KEY (agency, envelope, status))`,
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

func (t table) unsent(ctx context.Context) (ids []leaseID, err error) {
	err = t.each(ctx, func(agency, name string) { ids = append(ids, leaseID{agency, name}) },
		`SELECT agency, name FROM leases WHERE envelope IS NULL`)
	return ids, err
}

func (t table) sent(ctx context.Context, id leaseID, envelopeID string) error {
	_, err := t.db.ExecContext(ctx, `UPDATE leases SET envelope = $1 WHERE agency = $2 AND name = $3`, envelopeID, id.agency, id.name)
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
}

func (t table) progress(ctx context.Context, id leaseID) (p progress, err error) {
	err = t.each(ctx, func(envelopeID, text string) {
		if status := events.EnvelopeStatus(text); p.Status == "" || status.After(p.Status) {
			p = progress{envelopeID, status}
		}
	}, `SELECT coalesce(envelope, ''), coalesce(status, 'DRAFT') FROM leases LEFT JOIN statuses USING (agency, envelope)
		WHERE agency = $1 AND name = $2`, id.agency, id.name)
	if err == nil && p.Status == "" {
		err = sql.ErrNoRows
	}
	return p, err
}

// each runs a query of two columns.
func (t table) each(ctx context.Context, row func(a, b string), query string, args ...any) error {
	rows, err := t.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	for rows.Next() {
		var a, b string
		if err := rows.Scan(&a, &b); err != nil {
			return errors.Join(err, rows.Close())
		}
		row(a, b)
	}
	return rows.Err()
}
