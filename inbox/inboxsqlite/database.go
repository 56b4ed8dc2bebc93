package inboxsqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// durable are the settings of each connection to the inbox's file.
var durable = []string{
	"synchronous(FULL)",
	"fullfsync(ON)",     // without it, macOS leaves commits in the drive's cache
	"secure_delete(ON)", // removed events hold personal data
}

// now is in the form in which River stores times.
const now = "datetime('now', 'subsec')"

var dialect = store.Dialect{
	Catalog:   "SELECT name FROM sqlite_schema",
	Now:       now,
	Micros:    "CAST(round(unixepoch(%s, 'subsec') * 1000) AS integer) * 1000",
	Args:      "json(args)",
	LastError: "errors ->> '$[#-1].error'",
	Additions: []store.Addition{{Name: "bbsign_keep", SQL: fmt.Sprintf(`CREATE TRIGGER bbsign_keep BEFORE DELETE ON %s
		WHEN OLD.kind = '%s' AND NOT (OLD.state = 'completed' AND OLD.finalized_at < datetime('now', '-%.0f hours'))
		BEGIN SELECT RAISE(IGNORE); END`, store.JobTable, store.JobKind, store.RememberFor.Hours())}},
}

// insertJob can conflict only by its key, since SQLite never chooses a row id that is taken.
const insertJob = "INSERT INTO " + store.JobTable + ` (kind, queue, args, unique_key, unique_states, max_attempts, created_at, scheduled_at)
	VALUES ('` + store.JobKind + `', ?, jsonb(?), ?, 255, ?, ` + now + `, ` + now + `) ON CONFLICT DO NOTHING`

// database is a store.Database in a file.
type database struct {
	path string
	// pool has one connection beside anchor, since SQLite has one writer at a time and
	// waiting in the pool is cheaper than retrying a lock.
	pool *sql.DB
	// anchor stays open and idle. If the pool replaced its only connection, as it does
	// after an interrupted query, SQLite would replace the log.
	anchor *sql.Conn
	files  openFiles
	unlock func()
}

// openDatabase opens the file at a real path. It changes the journal mode only if it may.
func openDatabase(ctx context.Context, path string, mayChange bool) (*database, error) {
	pool, err := connect(path, durable...)
	if err != nil {
		return nil, fmt.Errorf("inboxsqlite: %w", err)
	}
	pool.SetMaxOpenConns(2)
	d := &database{path: path, pool: pool, unlock: func() {}}
	if err := d.dropAnchor(ctx, mayChange); err != nil {
		return nil, errors.Join(fmt.Errorf("inboxsqlite: %s: %w", path, err), d.Close())
	}
	return d, nil
}

func (d *database) dropAnchor(ctx context.Context, mayChange bool) (err error) {
	if err := refuseSecondLog(ctx, d.path); err != nil {
		return err
	}
	if d.anchor, err = d.pool.Conn(ctx); err != nil {
		return err
	}
	var mode string
	if err := d.anchor.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		if !mayChange {
			return nil // a copy made by VACUUM INTO, or no inbox at all
		}
		// Of two connections that change the mode at once, SQLite fails one without waiting.
		if err := d.Exclusively(ctx, func() error { return d.anchor.QueryRowContext(ctx, "PRAGMA journal_mode = WAL").Scan(&mode) }); err != nil {
			return err
		}
	}
	if _, err := d.anchor.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil { // opens the log
		return err
	}
	d.unlock = holdLocks(d.path)
	d.files, err = noteFiles(d.path)
	return err
}

func connect(path string, pragmas ...string) (*sql.DB, error) {
	settings := url.Values{
		"mode":          {"rw"}, // never make a new, empty file in place of one that was lost
		"_txlock":       {"immediate"},
		"_busy_timeout": {"10000"},
		"_pragma":       pragmas,
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	connector, err := sqlite.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(reusingConnector{connector}), nil
}

func (d *database) Name() string         { return filepath.Base(d.path) }
func (d *database) Place() string        { return d.path }
func (*database) Dialect() store.Dialect { return dialect }
func (d *database) River() store.River   { return store.RiverOn(riversqlite.New(d.pool)) }

func (d *database) Insert(ctx context.Context, jobs []store.Job) error {
	tx, err := d.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	for _, job := range jobs {
		// As a query, it is compiled only once; see reusingConnector.
		rows, err := tx.QueryContext(context.WithoutCancel(ctx), insertJob, job.Queue, job.Args, job.Key, job.MaxAttempts)
		if err := scan(rows, err, store.Into()); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return d.inPlace(ctx)
}

func (d *database) Query(ctx context.Context, each func(store.Row) error, query string, args ...any) error {
	rows, err := d.pool.QueryContext(ctx, query, args...)
	if err := scan(rows, err, each); err != nil {
		return err
	}
	return d.inPlace(ctx)
}

// scan takes the results of a query, and calls each for every row.
func scan(rows *sql.Rows, err error, each func(store.Row) error) error {
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = each(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// Exclusively holds a transaction on a second, empty database, which is a file lock
// that works on every system and ends with its process.
func (d *database) Exclusively(ctx context.Context, migrate func() error) (err error) {
	info, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	if err := create(d.path+lockSuffix, info.Mode().Perm()); err != nil {
		return err
	}
	lock, err := connect(d.path+lockSuffix, "journal_mode(OFF)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	held, err := lock.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("locking %s: %w", d.path+lockSuffix, err)
	}
	defer func() { _ = held.Rollback() }() // nothing was written
	return migrate()
}

// Close lets SQLite fold the log into the file, which only a file's last connection does. So it
// unlocks first, and closes anchor last.
func (d *database) Close() error {
	defer closeUnusedLocks()
	d.unlock()
	err := d.pool.Close()
	if d.anchor == nil {
		return err
	}
	// database/sql closes the connection of an interrupted transaction in the background.
	for began := time.Now(); d.pool.Stats().OpenConnections > 1 && time.Since(began) < 5*time.Second; {
		time.Sleep(time.Millisecond)
	}
	return errors.Join(err, d.anchor.Close())
}
