package queue

import (
	"context"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// A Database is what differs between SQLite and PostgreSQL.
type Database[Tx any] interface {
	// Driver returns a driver whose transactions are on disk once they commit.
	Driver() riverdriver.Driver[Tx]
	// Exclusively runs migrate while no other inbox on this database does.
	Exclusively(ctx context.Context, migrate func() error) error
	// InPlace returns an error if what was just committed would not be found after a restart.
	InPlace() error
	Close() error
}

// wakingDriver hides a driver's notifications, which makes River wake this process's
// workers directly after each insert. Notifications would be slower: SQLite polls for
// them, a pooler in front of PostgreSQL drops them, and River leaves one out if it
// closely follows another.
type wakingDriver[Tx any] struct{ riverdriver.Driver[Tx] }

func (wakingDriver[Tx]) SupportsListener() bool     { return false }
func (wakingDriver[Tx]) SupportsListenNotify() bool { return false }

// migrate brings River's tables up to date, unless they are someone else's: our
// clean-up and rescue would destroy that application's jobs.
func migrate[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], cfg Config) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Schema: cfg.Schema, Logger: cfg.riverLogger()})
	if err != nil {
		return err
	}
	applied, err := migrator.ExistingVersions(ctx)
	if err != nil {
		return err
	}
	sql, marker := driver.GetExecutor(), cfg.qualify(markerTable)
	if len(applied) == 0 {
		if err := sql.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+marker+" (unused integer)"); err != nil {
			return err
		}
	} else if err := sql.Exec(ctx, "SELECT 1 FROM "+marker); err != nil {
		return fmt.Errorf("it has River tables that do not seem to be an inbox's; give the inbox a file or schema of its own: %w", err)
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return indexFailed(ctx, sql, cfg)
}

// indexFailed lets Retry and Discard find an event without reading every failed one.
// It looks first, because on PostgreSQL even IF NOT EXISTS blocks other replicas' writes.
func indexFailed(ctx context.Context, sql riverdriver.Executor, cfg Config) error {
	exists, err := sql.IndexExists(ctx, &riverdriver.IndexExistsParams{Index: failedIndex, Schema: cfg.Schema})
	if err != nil || exists {
		return err
	}
	return sql.Exec(ctx, "CREATE INDEX "+failedIndex+" ON "+cfg.qualify(jobTable)+" (unique_key) WHERE "+isFailed)
}
