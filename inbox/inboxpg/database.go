package inboxpg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// maxConns is one each for storing events, fetching them, recording outcomes, and the rest.
const maxConns = 4

// These settings are made in each transaction, because a pooler does not keep a session's.
const (
	// durable makes a commit wait for the disk. Every value but off already does.
	durable = "SELECT CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END"
	// byIndex has a page read in the order of its index. With stale statistics, as after a
	// burst of events, the planner would fetch and sort every match for each page.
	byIndex = ", set_config('enable_sort', 'off', true), set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)"
)

// database is a store.Database in a schema.
type database struct {
	pool    *pgxpool.Pool
	dialect store.Dialect
	insert  string
}

func openDatabase(ctx context.Context, config *pgxpool.Config, schema string) (*database, error) {
	config.MaxConns, config.MinConns, config.MinIdleConns = maxConns, 0, 0
	config.ConnConfig.Tracer = nil
	if err := suitPooler(ctx, config); err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config) // does not connect yet
	if err != nil {
		return nil, err
	}
	d := dialect(schema)
	// The conflict names River's index of keys. With no name, an event whose row id is
	// taken, as when a copy of the database left the sequence behind, would be dropped.
	return &database{pool, d, "INSERT INTO " + d.Table(store.JobTable) + ` (kind, queue, args, unique_key, unique_states, max_attempts)
		SELECT '` + store.JobKind + `', queue, args::jsonb, key, B'11111111', runs
		FROM unnest($1::text[], $2::text[], $3::bytea[], $4::integer[]) AS new (queue, args, key, runs)
		ON CONFLICT (unique_key) WHERE unique_key IS NOT NULL AND unique_states IS NOT NULL
			AND ` + d.Table("river_job_state_in_bitmask") + `(unique_states, state) DO NOTHING`}, nil
}

func (d *database) Name() string           { return d.dialect.Schema }
func (d *database) Place() string          { return d.pool.Config().ConnConfig.Database + "." + d.Name() }
func (d *database) Dialect() store.Dialect { return d.dialect }
func (d *database) River() store.River     { return store.RiverOn(riverpgxv5.New(d.pool)) }

func (d *database) Insert(ctx context.Context, jobs []store.Job) error {
	n := len(jobs)
	queues, args, keys, runs := make([]string, n), make([]string, n), make([][]byte, n), make([]int, n)
	for i, job := range jobs {
		queues[i], args[i], keys[i], runs[i] = job.Queue, job.Args, job.Key, job.MaxAttempts
	}
	return d.transact(ctx, durable, store.Into(), d.insert, queues, args, keys, runs)
}

func (d *database) Query(ctx context.Context, each func(store.Row) error, sql string, args ...any) error {
	return d.transact(ctx, durable+byIndex, each, sql, args...)
}

// transact runs a statement in a transaction of its own, in one round trip.
func (d *database) transact(ctx context.Context, settings string, each func(store.Row) error, sql string, args ...any) error {
	var batch pgx.Batch
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(settings)
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := each(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	batch.Queue("COMMIT")
	return d.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		err := conn.SendBatch(ctx, &batch).Close()
		if conn.Conn().PgConn().TxStatus() == 'E' { // the pool would throw the connection away
			_, _ = conn.Exec(ctx, "ROLLBACK") // and still does, if this fails
		}
		return err
	})
}

func (d *database) Close() error {
	d.pool.Close()
	return nil
}
