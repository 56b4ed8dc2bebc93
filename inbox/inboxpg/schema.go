package inboxpg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

const (
	lockInterval     = 50 * time.Millisecond
	permissionDenied = "42501"
)

// tryLocks takes a lock for the whole database, so that however many schemas migrate, a
// pooler needs only two connections. The lock for the schema is the one that the first
// release takes.
const tryLocks = "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)) AND pg_try_advisory_xact_lock(hashtextextended($2, 0))"

var errLocked = errors.New("another inbox is migrating")

// dialect takes a name that matches schemaName, and so is safe in SQL.
func dialect(schema string) store.Dialect {
	d := store.Dialect{
		Schema: schema,
		Catalog: fmt.Sprintf(`WITH n AS (SELECT oid FROM pg_namespace WHERE nspname = '%s')
			SELECT relname::text FROM pg_class, n WHERE relnamespace = n.oid
			UNION ALL SELECT proname::text FROM pg_proc, n WHERE pronamespace = n.oid
			UNION ALL SELECT tgname::text FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid, n WHERE relnamespace = n.oid`, schema),
		Now:       "now()",
		Micros:    "(extract(epoch FROM %s) * 1000000)::bigint",
		Args:      "args::text",
		LastError: "errors[cardinality(errors)] ->> 'error'",
	}
	d.Additions = []store.Addition{
		{Name: "bbsign_may_delete", SQL: fmt.Sprintf(`CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN
			IF OLD.kind <> '%s' OR OLD.state = 'completed' AND OLD.finalized_at < now() - interval '%.0f hours' THEN RETURN OLD; END IF;
			RETURN NULL; END $body$`, d.Table("bbsign_may_delete"), store.JobKind, store.RememberFor.Hours())},
		{Name: "bbsign_keep", SQL: fmt.Sprintf("CREATE TRIGGER bbsign_keep BEFORE DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s()",
			d.Table(store.JobTable), d.Table("bbsign_may_delete"))},
	}
	return d
}

// checkRights refuses a role that could open the inbox, but not store an event in it.
func (d *database) checkRights(ctx context.Context) error {
	const lacking = `SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname = $1 AND NOT CASE relname
			WHEN 'river_job' THEN has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE')
			WHEN 'river_job_id_seq' THEN has_sequence_privilege(c.oid, 'USAGE, UPDATE') END LIMIT 1`
	var name string
	if err := d.Query(ctx, store.Into(&name), lacking, d.Name()); err != nil || name == "" {
		return err
	}
	return fmt.Errorf("the role may not write to %s: grant it the rights on tables and sequences that docs/inbox.md lists", name)
}

// Exclusively holds a lock in one transaction while migrate commits in others. Replicas
// that wait for it hold no connection, or behind a pooler they could hold them all.
func (d *database) Exclusively(ctx context.Context, migrate func() error) error {
	for {
		err := pgx.BeginFunc(ctx, d.pool, func(lock pgx.Tx) error { return d.tryToMigrate(ctx, lock, migrate) })
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == permissionDenied {
			return fmt.Errorf("%w: have an administrator run inboxpg.Migrate or \"bbsign inbox migrate\" first", err)
		}
		if !errors.Is(err, errLocked) {
			return err
		}
		select {
		case <-time.After(lockInterval):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errLocked, ctx.Err())
		}
	}
}

func (d *database) tryToMigrate(ctx context.Context, lock pgx.Tx, migrate func() error) error {
	var locked, exists bool
	if err := lock.QueryRow(ctx, tryLocks, "bb-sign inbox", "bb-sign inbox "+d.Name()).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errLocked
	}
	// IF NOT EXISTS would need the right to create schemas even when an administrator has made this one.
	err := d.Query(ctx, store.Into(&exists), "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", d.Name())
	if err == nil && !exists {
		err = d.Query(ctx, store.Into(), "CREATE SCHEMA "+pgx.Identifier{d.Name()}.Sanitize())
	}
	if err != nil {
		return fmt.Errorf("creating the schema: %w", err)
	}
	return migrate()
}
