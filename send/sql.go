package send

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	createTable = `CREATE TABLE IF NOT EXISTS bbsign_send_ledger (id TEXT PRIMARY KEY, version BIGINT NOT NULL, record TEXT NOT NULL)`
	readRecord  = `SELECT record, version FROM bbsign_send_ledger WHERE id = $1`
	writeRecord = `INSERT INTO bbsign_send_ledger AS old (id, version, record) VALUES ($1, $2, $3)
ON CONFLICT (id) DO UPDATE SET version = excluded.version, record = excluded.record WHERE old.version = excluded.version - 1`
	// waitForDisk makes PostgreSQL commit a write durably, whatever the session's default.
	waitForDisk = ` RETURNING set_config('synchronous_commit', 'on', true)`

	// sqlPatience is how long a failing statement is repeated. Without a driver's own types,
	// a busy SQLite file or a restarting server cannot be told from a lasting failure.
	sqlPatience = 10 * time.Second
)

// SQL returns a ledger in the table bbsign_send_ledger of a PostgreSQL or SQLite database,
// and creates the table if it is missing. It works with any driver, and never closes db.
func SQL(ctx context.Context, db *sql.DB) (Ledger, error) {
	if db == nil {
		return nil, named(errors.New("SQL: the database is nil"))
	}
	l := &sqlLedger{db: db}
	if err := l.patiently(ctx, func() error { return l.setUp(ctx) }); err != nil {
		return nil, named(fmt.Errorf("setting up the ledger: %w", err))
	}
	return l, nil
}

type sqlLedger struct {
	db    *sql.DB
	write string
	// turns is nil unless the database is SQLite, where statements that overlap fail as busy.
	turns *sync.Mutex
}

func (l *sqlLedger) setUp(ctx context.Context) error {
	try := func(query string, args ...any) error {
		_, err := l.db.ExecContext(ctx, query, args...)
		return err
	}
	if notPostgres := try(`SELECT current_setting('server_version')`); notPostgres == nil {
		l.write = writeRecord + waitForDisk
	} else if notSQLite := try(`SELECT sqlite_version()`); notSQLite == nil {
		l.write, l.turns = writeRecord, new(sync.Mutex)
	} else {
		return fmt.Errorf("the database answers neither as PostgreSQL (%w) nor as SQLite (%w)", notPostgres, notSQLite)
	}
	if try(readRecord, "") == nil {
		return nil // so a role that may not create tables can use one that exists
	}
	return try(createTable)
}

func (l *sqlLedger) Read(ctx context.Context, id string) (record []byte, version int64, err error) {
	err = l.patiently(ctx, func() error {
		if err := l.db.QueryRowContext(ctx, readRecord, id).Scan(&record, &version); !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		return nil
	})
	return record, version, err
}

// Write reports a conflict if a try was committed and only its answer lost, which errs on
// the safe side: the caller reads the record again.
func (l *sqlLedger) Write(ctx context.Context, id string, after int64, record []byte) error {
	var written int64
	err := l.patiently(ctx, func() error {
		result, err := l.db.ExecContext(ctx, l.write, id, after+1, string(record))
		if err == nil {
			written, err = result.RowsAffected()
		}
		return err
	})
	if err == nil && written == 0 {
		return ErrConflict
	}
	return err
}

func (l *sqlLedger) patiently(ctx context.Context, statement func() error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.5, MaxInterval: 100 * time.Millisecond}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if turns := l.turns; turns != nil {
			turns.Lock()
			defer turns.Unlock()
		}
		return struct{}{}, statement()
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(sqlPatience))
	return err
}
