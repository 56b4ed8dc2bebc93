package inbox_test

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
)

// These tests are of the inbox as a guest in an application's program and database.

func TestCallbacksContextHasNoRiverClient(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		found := make(chan bool, 1)
		box := s.open(t, callback(func(ctx context.Context, _ events.Event) error {
			_, postgresErr := river.ClientFromContextSafely[pgx.Tx](ctx)
			_, sqliteErr := river.ClientFromContextSafely[*sql.Tx](ctx)
			found <- postgresErr == nil || sqliteErr == nil
			return nil
		}))

		send(t, box, "e")

		assert.False(t, receive(t, found))
	})
}

func TestRiverAddedLaterDeletesNoEvent(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, new(tally))
		accept(t, box, body("finished"))
		accept(t, box, malformed("failed"))
		drain(t, box)
		require.NoError(t, box.Close(t.Context()))
		s.exec(t, "UPDATE river_job SET finalized_at = "+s.ago("6 days"))
		s.exec(t, "INSERT INTO river_job (kind, args, state, finalized_at) VALUES ('plain', '{}', 'completed', "+s.ago("6 days")+")")
		admin := s.openAdmin(t)
		awaitStats(t, admin, inbox.Stats{Finished: 1, Failed: 1})
		assert.Equal(t, []string{"finished", "failed"}, listIDs(t, admin, inbox.Filter{}))

		if s.onPostgres() {
			runDefaultRiver(t, riverpgxv5.New(newPool(t, "")), s)
		} else {
			runDefaultRiver(t, riversqlite.New(s.connect(t)), s)
		}

		require.Eventually(t, func() bool { return s.count(t, "SELECT count(*) FROM river_job WHERE kind = 'plain'") == 0 },
			patience, 100*time.Millisecond, "it cleans up its own job")
		awaitStats(t, admin, inbox.Stats{Finished: 1, Failed: 1})
	})
}

func runDefaultRiver[Tx any](t *testing.T, driver riverdriver.Driver[Tx], s store) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[plainJob]) error { return nil }))
	client, err := river.NewClient(driver, &river.Config{
		Schema: s.Schema, Logger: quiet, Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}},
	})
	require.NoError(t, err)
	require.NoError(t, client.Start(context.Background()))
	t.Cleanup(func() { require.NoError(t, client.Stop(bounded(t))) })
}

func TestPostgresCreatesNoInboxInPublicButOpensOneThatIsThere(t *testing.T) {
	t.Parallel()
	pool, public := newDatabase(t), inboxpg.WithSchema("public")

	_, err := inboxpg.Open(t.Context(), pool, new(tally), public)
	require.ErrorContains(t, err, "choose another with WithSchema")

	_, err = pool.Exec(t.Context(), "CREATE TABLE public.bbsign_inbox (unused integer)")
	require.NoError(t, err)
	migrateRiver(t, riverpgxv5.New(pool), store{Schema: "public"}, firstRiverSchema)
	box, err := inboxpg.Open(t.Context(), pool, new(tally), public)
	require.NoError(t, err)
	closeAtEnd(t, box)
}

func TestPostgresRoleThatMayOnlyUseRowsRunsWithNoErrors(t *testing.T) {
	t.Parallel()
	s := newSchema(t)
	role, schema := s.Schema, inboxpg.WithSchema(s.Schema)
	s.exec(t, "CREATE ROLE "+role)
	t.Cleanup(func() { s.exec(t, "DROP OWNED BY "+role+" CASCADE; DROP ROLE "+role) })
	pool := newPool(t, "role="+role)
	_, err := inboxpg.Open(t.Context(), pool, new(tally), schema)
	require.ErrorContains(t, err, "have an administrator run inboxpg.Migrate")

	require.NoError(t, inboxpg.Migrate(bounded(t), newPool(t, ""), schema))
	for grant := range strings.Lines(sqlOfTheManual(t, "GRANT USAGE")) {
		_, err = inboxpg.Open(t.Context(), pool, new(tally), schema)
		require.ErrorContains(t, err, "grant it the rights", grant)
		s.exec(t, strings.NewReplacer("bbsign_inbox", s.Schema, "TO app", "TO "+role).Replace(grant))
	}
	s.exec(t, "INSERT INTO river_job (kind, args, state, finalized_at) VALUES ('bbsign_event', '{}', 'completed', "+s.ago("8 days")+")")
	var log strings.Builder
	box, err := inboxpg.Open(t.Context(), pool, new(tally), schema, inbox.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	require.NoError(t, err)
	send(t, box, "e")
	drain(t, box)
	require.NoError(t, box.Replay(t.Context(), "e"))

	awaitStats(t, box, inbox.Stats{Finished: 1}) // the old event is cleaned up
	require.NoError(t, box.Close(t.Context()))
	assert.NotContains(t, log.String(), "permission")
	assert.NotContains(t, log.String(), "must be owner")
}

// sqlOfTheManual returns the block of SQL that starts with these words.
func sqlOfTheManual(t *testing.T, start string) string {
	manual, err := os.ReadFile("../docs/inbox.md")
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(manual), "```sql\n"+start)
	require.True(t, found)
	rest, _, _ = strings.Cut(rest, "```")
	return start + rest
}

// A deadlock needs the repeat to wait for the row of a running event.
func TestPostgresRepeatWaitsForNoRowLock(t *testing.T) {
	t.Parallel()
	s, gate, ids := newSchema(t), newGate(), numbered(10)
	box := s.open(t, gate)
	defer gate.open()
	send(t, box, ids...)
	awaitStats(t, box, inbox.Stats{Running: len(ids)})
	tx, err := s.connect(t).Begin()
	require.NoError(t, err)
	defer func() { require.NoError(t, tx.Rollback()) }()
	_, err = tx.Exec("SELECT FROM river_job FOR UPDATE")
	require.NoError(t, err)

	send(t, box, ids...)
}

func TestPostgresRepeatsOfRunningEventsCauseNoDeadlock(t *testing.T) {
	t.Parallel()
	s, pool, runs, ids := newSchema(t), newDatabase(t), new(tally), numbered(600)
	replicas := []*inbox.Inbox{s.openWith(t, pool, runs), s.openWith(t, pool, runs)}

	var senders sync.WaitGroup
	for _, box := range replicas {
		senders.Go(func() {
			for end := 20; end <= len(ids); end += 20 {
				send(t, box, ids[max(end-200, 0):end]...)
			}
		})
	}
	senders.Wait()

	drain(t, replicas[0])
	assert.Equal(t, onceEach(ids...), runs.counts())
	for _, box := range replicas {
		require.NoError(t, box.Close(t.Context())) // a connection reports its statistics as it ends
	}
	var deadlocks int
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()").Scan(&deadlocks))
	assert.Zero(t, deadlocks)
}

func TestReplicasWorkBehindPgBouncerWithNoSetting(t *testing.T) {
	t.Parallel()
	bouncer := os.Getenv("BBSIGN_TEST_PGBOUNCER")
	if bouncer == "" {
		t.Skip("run under .ci/postgres")
	}
	pool, err := pgxpool.New(t.Context(), bouncer)
	require.NoError(t, err)
	defer pool.Close()
	stores := []store{newSchema(t), newSchema(t), newSchema(t)} // as many as the pooler has connections

	for _, round := range []string{"new", "migrated"} {
		runs, ctx := new(tally), bounded(t)
		replicas, errs := make([]*inbox.Inbox, 4*len(stores)), make([]error, 4*len(stores))
		var wg sync.WaitGroup
		for i := range replicas {
			wg.Go(func() {
				replicas[i], errs[i] = inboxpg.Open(ctx, pool, runs, inboxpg.WithSchema(stores[i/4].Schema), inbox.WithName("app"), inbox.WithLogger(quiet))
			})
		}
		wg.Wait()
		require.NoError(t, errors.Join(errs...), round)

		var ids []string
		for _, id := range numbered(50) {
			ids = append(ids, round+id)
		}
		for _, box := range replicas[:4] {
			wg.Go(func() { send(t, box, ids...) })
		}
		wg.Wait()
		drain(t, replicas[0])
		require.NoError(t, replicas[1].Replay(t.Context(), ids[0]))
		drain(t, replicas[0])

		want := onceEach(ids...)
		want[ids[0]]++
		assert.Equal(t, want, runs.counts())
		for _, box := range replicas {
			require.NoError(t, box.Close(bounded(t)))
		}
	}
}

func TestOneFileImportsRiversUnstablePackage(t *testing.T) {
	t.Parallel()
	files, err := exec.Command("go", "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", "./...").Output()
	require.NoError(t, err)

	importers := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(files)), "\n"), func(file string) bool {
		source, _ := os.ReadFile(file) // the list has empty lines
		return !strings.Contains(string(source), `river/riverdriver"`)
	})

	require.Len(t, importers, 1)
	assert.Contains(t, importers[0], "river.go")
}

func TestDocumentationShowsNoInternalType(t *testing.T) {
	t.Parallel()
	for pkg, want := range map[string]string{".": "*Admin) Replay(", "./inboxpg": "func OpenAdmin(", "./inboxsqlite": "func OpenAdmin("} {
		doc, err := exec.Command("go", "doc", "-all", pkg).Output()
		require.NoError(t, err)
		assert.Contains(t, string(doc), want)
		assert.NotRegexp(t, `\b(queue|store|river)\.[A-Z]`, string(doc))
	}
}
