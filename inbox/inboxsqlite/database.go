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

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
)

// durable are the settings of each connection to the inbox's file.
var durable = []string{
	"journal_mode(WAL)",
	"synchronous(FULL)",
	"fullfsync(ON)",     // without it, macOS leaves commits in the drive's cache
	"secure_delete(ON)", // removed events hold personal data
}

// database is a queue.Database in a file.
type database struct {
	*sql.DB
	driver *riversqlite.Driver
	path   string
	file   os.FileInfo
}

func openDatabase(path string) (*database, error) {
	path, err := prepareFiles(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db, err := connect(path, durable...)
	if err != nil {
		return nil, err
	}
	return &database{DB: db, driver: riversqlite.New(db), path: path, file: file}, nil
}

// connect returns a pool of one connection, since SQLite has one writer at a time and
// waiting in the pool is cheaper than retrying a lock.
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
	db := sql.OpenDB(reusingConnector{connector})
	db.SetMaxOpenConns(1)
	return db, nil
}

func (d *database) Driver() riverdriver.Driver[*sql.Tx] { return d.driver }

// Exclusively holds a transaction on a second, empty database, which is a file lock
// that works on every system and ends with its process.
func (d *database) Exclusively(ctx context.Context, migrate func() error) (err error) {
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
	if err := migrate(); err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	return nil
}

// InPlace notices a file that was deleted or replaced, to which SQLite goes on writing.
func (d *database) InPlace() error {
	file, err := os.Stat(d.path)
	if err != nil {
		return fmt.Errorf("the database file is gone: %w", err)
	}
	if !os.SameFile(file, d.file) {
		return fmt.Errorf("%s was replaced while in use: open the inbox again", d.path)
	}
	if _, err := os.Stat(d.path + walSuffix); err != nil {
		return fmt.Errorf("the write-ahead log is gone: open the inbox again: %w", err)
	}
	return nil
}
