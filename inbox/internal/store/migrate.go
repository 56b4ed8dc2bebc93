package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/riverqueue/river/rivermigrate"
)

// markerTable is empty, and says that the River tables beside it are an inbox's.
const markerTable = "bbsign_inbox"

var (
	errNoInbox = errors.New("there is no inbox in it")
	// Our clean-up and rescue would destroy that application's jobs.
	errOtherRiver = errors.New("it has River tables that are not an inbox's: give the inbox a file or schema of its own")
)

// An Addition is a table, index, trigger or function that the inbox adds to River's.
type Addition struct{ Name, SQL string }

func additions(d Dialect) []Addition {
	index := func(name, columns string) Addition {
		return Addition{name, "CREATE INDEX " + name + " ON " + d.Table(JobTable) + " (" + columns + ")"}
	}
	return append([]Addition{
		{ownerTable, "CREATE TABLE " + d.Table(ownerTable) + " (one integer PRIMARY KEY, name text NOT NULL, store text NOT NULL)"},
		index("bbsign_by_state", StateSQL+", "+ArrivalSQL),
		index("bbsign_by_envelope", EnvelopeSQL+", "+ArrivalSQL),
		index("bbsign_by_id", IDPrefixSQL),
	}, d.Additions...)
}

// A catalog has the names of what is in a store.
type catalog []string

func (c catalog) has(name string) bool { return slices.Contains(c, name) }

func readCatalog(ctx context.Context, db Database) (c catalog, err error) {
	err = db.Query(ctx, func(r Row) error {
		c = append(c, "")
		return r.Scan(&c[len(c)-1])
	}, db.Dialect().Catalog)
	if err == nil && c.has(JobTable) && !c.has(markerTable) {
		err = errOtherRiver
	}
	return c, err
}

// Check returns an error unless db holds an inbox, of any release.
func Check(ctx context.Context, db Database) error {
	c, err := readCatalog(ctx, db)
	if err == nil && !c.has(JobTable) {
		return errNoInbox
	}
	return err
}

// Migrate creates or upgrades the store. One that is up to date is only read, which
// needs no lock and no right to change tables.
func Migrate(ctx context.Context, db Database) error {
	d := db.Dialect()
	migrator, err := db.River().NewMigrator(&rivermigrate.Config{Schema: d.Schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	c, err := readCatalog(ctx, db)
	switch {
	case err != nil:
		return err
	case d.Schema == "public" && !c.has(markerTable):
		return errors.New("a River that the application adds later would use this schema too: choose another with WithSchema")
	case !slices.ContainsFunc(additions(d), func(a Addition) bool { return !c.has(a.Name) }):
		if valid, err := migrator.Validate(ctx, nil); err != nil || valid.OK {
			return err
		}
	}
	return db.Exclusively(ctx, func() error {
		marker := Addition{markerTable, "CREATE TABLE " + d.Table(markerTable) + " (unused integer)"}
		if err := add(ctx, db, marker); err != nil {
			return err
		}
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
		return add(ctx, db, additions(d)...)
	})
}

// add makes what is missing. That can be something which was there, since River
// migrates a SQLite table by building it anew.
func add(ctx context.Context, db Database, all ...Addition) error {
	c, err := readCatalog(ctx, db)
	if err != nil {
		return err
	}
	for _, a := range all {
		if c.has(a.Name) {
			continue
		}
		if err := db.Query(ctx, Into(), a.SQL); err != nil {
			return fmt.Errorf("creating %s: %w", a.Name, err)
		}
	}
	return nil
}
