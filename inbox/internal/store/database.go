// Package store is what an inbox keeps in its database: the format of an event, the
// tables and their owner. Packages inboxsqlite and inboxpg each supply a [Database].
package store

import "context"

// A Database is what differs between SQLite and PostgreSQL.
type Database interface {
	// Name is the schema, or the last element of the file's path.
	Name() string
	// Place tells this store from a copy of it that the same process has open.
	Place() string
	Dialect() Dialect
	River() River
	// Insert stores the jobs whose keys are new, all or none. It returns nil only if
	// every job would be found after a power cut.
	Insert(ctx context.Context, jobs []Job) error
	// Query runs one statement, as durably as Insert, and calls each for every row.
	Query(ctx context.Context, each func(Row) error, sql string, args ...any) error
	// Exclusively runs migrate while no other inbox on this store does.
	Exclusively(ctx context.Context, migrate func() error) error
	Close() error
}

// A Row is a row of a query's result.
type Row interface{ Scan(dest ...any) error }

// Into is for a query of at most one row, and scans that into dest.
func Into(dest ...any) func(Row) error {
	return func(r Row) error { return r.Scan(dest...) }
}

// A Job is an event that is ready to be inserted.
type Job struct {
	Queue       string
	Args        string
	Key         []byte
	MaxAttempts int
}

// A Dialect has the SQL that the two databases spell differently.
type Dialect struct {
	// Schema is empty on SQLite.
	Schema string
	// Catalog is a query for the names of the store's tables, indexes, triggers and functions.
	Catalog string
	// Now is the present moment.
	Now string
	// Micros is a format that turns a column's time into Unix microseconds.
	Micros string
	// Args is a job's arguments as JSON text, and LastError the text of its last error.
	Args, LastError string
	// Additions are the database's own, beside those that both have.
	Additions []Addition
}

// Table returns the name of one of the store's tables, for use in SQL.
func (d Dialect) Table(name string) string {
	if d.Schema == "" {
		return name
	}
	return `"` + d.Schema + `".` + name
}
