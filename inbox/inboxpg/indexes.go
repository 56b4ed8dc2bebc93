package inboxpg

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// searchIndexes are River's indexes for searching jobs, which the inbox never does.
// Each change of an event's state would write to all of them, at about the cost of
// the rest of the change.
var searchIndexes = []string{"river_job_args_index", "river_job_kind", "river_job_metadata_index"}

// emptySearchIndexes replaces each with an index of no rows. The names stay because
// River rebuilds them daily, and a later migration may expect them.
func (d *database) emptySearchIndexes(ctx context.Context) error {
	table := pgx.Identifier{d.Name(), "river_job"}.Sanitize()
	for _, name := range searchIndexes {
		index := pgx.Identifier{d.Name(), name}.Sanitize()
		var full bool
		err := d.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indpred IS NULL)", index).Scan(&full)
		if err == nil && full {
			_, err = d.pool.Exec(ctx, "DROP INDEX "+index+"; CREATE INDEX "+name+" ON "+table+" (id) WHERE false")
		}
		if err != nil {
			return fmt.Errorf("emptying index %s: %w", index, err)
		}
	}
	return nil
}
