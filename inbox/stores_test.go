package inbox_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// patience bounds every wait in these tests. None is meant to come near it.
const patience = 30 * time.Second

var (
	postgresURL = os.Getenv("BBSIGN_TEST_POSTGRES")
	quiet       = slog.New(slog.DiscardHandler)
)

// A store is the place of one inbox: a SQLite file or a PostgreSQL schema.
type store struct{ Path, Schema string }

var databases = []struct {
	name     string
	newStore func(testing.TB) store
}{{"sqlite", newFile}, {"postgres", newSchema}}

// onBoth runs a test on each database, in parallel with the other tests.
func onBoth(t *testing.T, test func(*testing.T, store)) {
	t.Parallel()
	for _, db := range databases {
		t.Run(db.name, func(t *testing.T) {
			t.Parallel()
			test(t, db.newStore(t))
		})
	}
}

func newFile(tb testing.TB) store {
	return store{Path: filepath.Join(tb.TempDir(), "inbox.db")}
}

func newSchema(tb testing.TB) store {
	if postgresURL == "" {
		tb.Skip("set BBSIGN_TEST_POSTGRES, or run under .ci/postgres")
	}
	s := store{Schema: "test_" + strings.ToLower(rand.Text())}
	tb.Cleanup(func() { s.exec(tb, "DROP SCHEMA IF EXISTS "+s.Schema+" CASCADE") })
	return s
}

func (s store) onPostgres() bool { return s.Schema != "" }

// pick returns the SQL for this store's database.
func (s store) pick(sqlite, postgres string) string {
	if s.onPostgres() {
		return postgres
	}
	return sqlite
}

// tryOpen opens one of any number of replicas in this process.
func (s store) tryOpen(ctx context.Context, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	return s.tryOpenUnnamed(ctx, d, append([]inbox.Option{inbox.WithName("the tests")}, opts...)...)
}

func (s store) tryOpenUnnamed(ctx context.Context, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	opts = append([]inbox.Option{inbox.WithLogger(quiet)}, opts...)
	if !s.onPostgres() {
		return inboxsqlite.Open(ctx, s.Path, d, opts...)
	}
	pool, err := pgxpool.New(context.Background(), postgresURL)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	return inboxpg.Open(ctx, pool, d, append(opts, inboxpg.WithSchema(s.Schema))...)
}

func (s store) open(tb testing.TB, d webhooks.Dispatcher, opts ...inbox.Option) *inbox.Inbox {
	tb.Helper()
	box, err := s.tryOpen(bounded(tb), d, opts...)
	require.NoError(tb, err)
	closeAtEnd(tb, box)
	return box
}

func (s store) tryOpenAdmin(tb testing.TB) (*inbox.Admin, error) {
	if !s.onPostgres() {
		return inboxsqlite.OpenAdmin(bounded(tb), s.Path)
	}
	return inboxpg.OpenAdmin(bounded(tb), newPool(tb, ""), inboxpg.WithSchema(s.Schema))
}

func (s store) openAdmin(tb testing.TB) *inbox.Admin {
	tb.Helper()
	admin, err := s.tryOpenAdmin(tb)
	require.NoError(tb, err)
	closeAtEnd(tb, admin)
	return admin
}

// count runs a query for one number.
func (s store) count(tb testing.TB, query string) (n int) {
	tb.Helper()
	db := s.connect(tb)
	db.SetMaxIdleConns(0)
	require.NoError(tb, db.QueryRow(query).Scan(&n))
	return n
}

func closeAtEnd(tb testing.TB, box interface{ Close(context.Context) error }) {
	tb.Cleanup(func() { require.NoError(tb, box.Close(bounded(tb))) })
}

func bounded(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tb.Cleanup(cancel)
	return ctx
}

// connect opens the store as an administrator would.
func (s store) connect(tb testing.TB) *sql.DB {
	tb.Helper()
	db, err := sql.Open("sqlite", s.Path+"?_busy_timeout=30000&_txlock=immediate")
	require.NoError(tb, err)
	if s.onPostgres() {
		require.NoError(tb, db.Close())
		config, err := pgx.ParseConfig(postgresURL)
		require.NoError(tb, err)
		config.RuntimeParams["search_path"] = s.Schema
		db = stdlib.OpenDB(*config)
	}
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}

func (s store) exec(tb testing.TB, statements string) {
	tb.Helper()
	db := s.connect(tb)
	db.SetMaxIdleConns(0)
	_, err := db.Exec(statements)
	require.NoError(tb, err)
}

// blockWrites makes every write to the inbox wait until the result is called.
func (s store) blockWrites(t *testing.T) (unblock func()) {
	tx, err := s.connect(t).Begin()
	require.NoError(t, err)
	_, err = tx.Exec(s.pick("SELECT 1", "LOCK TABLE river_job IN SHARE MODE"))
	require.NoError(t, err)
	return func() { require.NoError(t, tx.Rollback()) }
}

// refuseInserts makes the database fail any statement that adds a job, NEW, which
// meets the condition.
func (s store) refuseInserts(t *testing.T, condition string) (allow func()) {
	trigger := "CREATE TRIGGER refuse BEFORE INSERT ON river_job FOR EACH ROW WHEN (" + condition + ") "
	s.exec(t, s.pick(
		trigger+"BEGIN SELECT RAISE(ABORT, 'refused by the test'); END",
		"CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'refused by the test'; END $$; "+
			trigger+"EXECUTE FUNCTION refuse()"))
	return func() { s.exec(t, s.pick("DROP TRIGGER refuse", "DROP FUNCTION refuse CASCADE")) }
}

// ago is SQL for a moment in the past, such as "7 days".
func (s store) ago(interval string) string {
	return s.pick("datetime('now', '-"+interval+"')", "now() - interval '"+interval+"'")
}
