package inboxpg

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// maxConns is one each for storing events, fetching them, recording outcomes, and the rest.
const maxConns = 4

// database is a queue.Database in a schema.
type database struct {
	pool   *pgxpool.Pool
	driver durableDriver
	schema string
}

func openDatabase(config *pgxpool.Config, schema string) (*database, error) {
	config.MaxConns, config.MinConns, config.MinIdleConns = maxConns, 0, 0
	config.ConnConfig.Tracer = nil
	pool, err := pgxpool.NewWithConfig(context.Background(), config) // does not connect yet
	if err != nil {
		return nil, err
	}
	return &database{pool: pool, driver: durableDriver{riverpgxv5.New(pool), pool}, schema: schema}, nil
}

func (d *database) Driver() riverdriver.Driver[pgx.Tx] { return d.driver }

// Exclusively holds a lock in one transaction while migrate commits in others.
func (d *database) Exclusively(ctx context.Context, migrate func() error) error {
	return pgx.BeginFunc(ctx, d.pool, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", "bb-sign inbox "+d.schema); err != nil {
			return err
		}
		if err := d.createSchema(ctx); err != nil {
			return fmt.Errorf("creating schema %s: %w", d.schema, err)
		}
		if err := migrate(); err != nil {
			return fmt.Errorf("schema %s: %w", d.schema, err)
		}
		return d.emptySearchIndexes(ctx)
	})
}

// createSchema looks first, because IF NOT EXISTS needs the right to create schemas
// even when an administrator has made this one.
func (d *database) createSchema(ctx context.Context) error {
	var exists bool
	err := d.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", d.schema).Scan(&exists)
	if err == nil && !exists {
		_, err = d.pool.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{d.schema}.Sanitize())
	}
	return err
}

// InPlace has nothing to check: a server that has lost the schema refuses the commit.
func (*database) InPlace() error { return nil }

func (d *database) Close() error {
	d.pool.Close()
	return nil
}
