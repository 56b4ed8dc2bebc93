package inbox_test

import (
	"context"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Every test that needs the server is in this package, so that none runs while
// another restarts it.

// poolConfig adds settings, such as "pool_max_conns=1", to those of the test server.
func poolConfig(tb testing.TB, settings string) *pgxpool.Config {
	server, err := url.Parse(postgresURL)
	require.NoError(tb, err)
	server.RawQuery = strings.Trim(server.RawQuery+"&"+settings, "&")
	config, err := pgxpool.ParseConfig(server.String())
	require.NoError(tb, err)
	return config
}

func newPool(tb testing.TB, settings string) *pgxpool.Pool {
	return poolOf(tb, poolConfig(tb, settings))
}

func poolOf(tb testing.TB, config *pgxpool.Config) *pgxpool.Pool {
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(tb, err)
	tb.Cleanup(pool.Close)
	return pool
}

func (s store) openWith(t *testing.T, pool *pgxpool.Pool, d webhooks.Dispatcher) *inbox.Inbox {
	box, err := inboxpg.Open(bounded(t), pool, d, inboxpg.WithSchema(s.Schema), inbox.WithLogger(quiet), inbox.WithName("the tests"))
	require.NoError(t, err)
	closeAtEnd(t, box)
	return box
}

func TestPostgresCommitWaitsForTheDiskWhateverTheSessionSays(t *testing.T) {
	t.Parallel()
	for session, want := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		s := newSchema(t)
		box := s.openWith(t, newPool(t, "synchronous_commit="+session), new(tally))
		s.refuseInserts(t, "current_setting('synchronous_commit') <> '"+want+"'")

		assert.NoError(t, box.Dispatch(t.Context(), event("e")), session)
	}
}

// Logical replication copies rows, but not sequences.
func TestPostgresDropsNoEventWhenItsSequenceIsBehind(t *testing.T) {
	t.Parallel()
	s, runs := newSchema(t), new(tally)
	box := s.open(t, runs)
	send(t, box, "copied")
	s.exec(t, "SELECT setval('river_job_id_seq', 1, false)")

	require.ErrorContains(t, box.Dispatch(t.Context(), event("new")), "river_job_pkey")

	send(t, box, "new")
	drain(t, box)
	assert.Equal(t, onceEach("copied", "new"), runs.counts())
}

func TestPostgresWorksInEveryQueryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"cache_describe", "describe_exec", "exec", "simple_protocol"} {
		box := newSchema(t).openWith(t, newPool(t, "default_query_exec_mode="+mode), new(tally))
		accept(t, box, body("e"))
		accept(t, box, body("e"))
		accept(t, box, malformed("bad"))
		require.Equal(t, inbox.Stats{Finished: 1, Failed: 1}, drain(t, box), mode)
		require.Len(t, failures(t, box), 1, mode)
		require.NoError(t, box.Discard(t.Context(), "bad"), mode)
	}
}

func TestPostgresAnswersWhileCallbacksHoldTheWholePool(t *testing.T) {
	t.Parallel()
	s, gate := newSchema(t), newGate()
	pool := newPool(t, "pool_max_conns=1")
	box := s.openWith(t, pool, callback(func(ctx context.Context, e events.Event) error {
		return pool.AcquireFunc(ctx, func(*pgxpool.Conn) error { return gate.Dispatch(ctx, e) })
	}))
	send(t, box, "holder")
	receive(t, gate.entered)

	send(t, box, numbered(10)...)

	gate.open()
	assert.Equal(t, inbox.Stats{Finished: 11}, drain(t, box))
	require.NoError(t, box.Close(t.Context()))
	assert.NoError(t, pool.Ping(t.Context()), "the pool is still the caller's")
}

type queryCounter struct{ atomic.Int32 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestPostgresHidesPayloadsFromThePoolsTracer(t *testing.T) {
	t.Parallel()
	s, traced := newSchema(t), new(queryCounter)
	config := poolConfig(t, "")
	config.ConnConfig.Tracer = traced
	pool := poolOf(t, config)

	send(t, s.openWith(t, pool, new(tally)), "e")
	_, err := pool.Exec(t.Context(), "SELECT 'the application is still traced'")

	require.NoError(t, err)
	assert.EqualValues(t, 1, traced.Load())
}

func TestPostgresLeavesTheApplicationsRiverAlone(t *testing.T) {
	t.Parallel()
	app := newSchema(t)
	installRiver(t, app, 6)
	app.exec(t, "INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ('bbsign_event', 'bbsign', '{}', 1)")
	config := poolConfig(t, "search_path="+app.Schema)

	box := newSchema(t).openWith(t, poolOf(t, config), new(tally))
	send(t, box, "e")

	assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
	var summary string
	require.NoError(t, app.connect(t).QueryRow(`SELECT concat_ws(' ', (SELECT string_agg(state::text, ',') FROM river_job),
		(SELECT max(version) FROM river_migration), (SELECT count(*) FROM river_leader))`).Scan(&summary))
	assert.Equal(t, "available 6 0", summary)
}

func TestPostgresNeedsNoRightBeyondItsOwnSchema(t *testing.T) {
	t.Parallel()
	s := newSchema(t)
	role := s.Schema
	s.exec(t, "CREATE ROLE "+role)
	t.Cleanup(func() { s.exec(t, "DROP OWNED BY "+role+" CASCADE; DROP ROLE "+role) })
	pool := newPool(t, "role="+role)

	_, err := inboxpg.Open(t.Context(), pool, new(tally), inboxpg.WithSchema(s.Schema))
	require.ErrorContains(t, err, s.Schema+": creating the schema: ERROR: permission denied")

	s.exec(t, "CREATE SCHEMA "+s.Schema+" AUTHORIZATION "+role)
	box := s.openWith(t, pool, new(tally))
	send(t, box, "e")
	assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
}

func newDatabase(t *testing.T) *pgxpool.Pool {
	admin := newSchema(t)
	admin.exec(t, "CREATE DATABASE "+admin.Schema)
	t.Cleanup(func() { admin.exec(t, "DROP DATABASE "+admin.Schema+" WITH (FORCE)") })
	return newPool(t, "dbname="+admin.Schema)
}

func TestPostgresDefaultSchema(t *testing.T) {
	t.Parallel()
	pool := newDatabase(t)

	box, err := inboxpg.Open(t.Context(), pool, new(tally))

	require.NoError(t, err)
	closeAtEnd(t, box)
	var schemas []string
	require.NoError(t, pool.QueryRow(t.Context(),
		"SELECT array_agg(DISTINCT schemaname) FROM pg_stat_user_tables").Scan(&schemas))
	assert.Equal(t, []string{"bbsign_inbox"}, schemas)
}
