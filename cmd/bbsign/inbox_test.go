package main_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	inboxEnvelope = "6513270e-269e-4d37-b2a7-4de452e6b438"
	inboxTitle    = "Lease of Ana Ruiz"
)

// An inboxApp is a running application. Until it is mended, its callback fails for the
// ids that start with "retrying". Those that start with "failed" cannot be read.
type inboxApp struct {
	t      *testing.T
	box    *inbox.Inbox
	mended atomic.Bool
	runs   atomic.Int32
}

func (a *inboxApp) Dispatch(_ context.Context, e events.Event) error {
	a.runs.Add(1)
	if malformed, ok := e.(*events.Malformed); ok {
		return malformed
	}
	if strings.HasPrefix(e.Metadata().EventID, "retrying") && !a.mended.Load() {
		return errors.New("the ledger is down\nsecond line")
	}
	return nil
}

func (a *inboxApp) start(open func(...inbox.Option) (*inbox.Inbox, error)) {
	var err error
	a.box, err = open(inbox.WithRetryDelays(time.Hour), inbox.WithLogger(slog.New(slog.DiscardHandler)))
	require.NoError(a.t, err)
	a.t.Cleanup(func() { require.NoError(a.t, a.box.Close(context.Background())) })
}

func inboxBody(id string) string {
	createdAt := `"2026-11-03T09:15:00Z"`
	if strings.HasPrefix(id, "failed") {
		createdAt = "7"
	}
	return fmt.Sprintf(`{"id":%q,"type":"envelope.cancelled","apiVersion":"2026-08-09","createdAt":"2026-11-04T16:40:12Z",`+"\n"+
		`"data":{"envelope":{"id":%q,"title":%q,"status":"CANCELLED","createdAt":%s}}}`, id, inboxEnvelope, inboxTitle, createdAt)
}

func (a *inboxApp) receive(tenant string, ids ...string) {
	for _, id := range ids {
		e := &events.Unknown{Meta: events.Meta{EventID: id, Type: events.TypeEnvelopeCancelled, Raw: []byte(inboxBody(id))}}
		require.NoError(a.t, a.box.Dispatch(webhooks.ContextWithTenant(a.t.Context(), tenant), e))
	}
}

func (a *inboxApp) await(retrying, failed, finished int) {
	a.t.Helper()
	require.EventuallyWithT(a.t, func(c *assert.CollectT) {
		s, err := a.box.Stats(a.t.Context())
		require.NoError(c, err)
		s.OldestWaiting, s.OldestRetrying = 0, 0
		assert.Equal(c, inbox.Stats{Waiting: retrying, Retrying: retrying, Failed: failed, Finished: finished}, s)
	}, 30*time.Second, 20*time.Millisecond)
}

func newInboxApp(s shell) *inboxApp {
	a := &inboxApp{t: s.t}
	a.start(func(opts ...inbox.Option) (*inbox.Inbox, error) {
		return inboxsqlite.Open(s.t.Context(), s.path("inbox.db"), a, opts...)
	})
	return a
}

type listedEvent struct {
	ID, Tenant, Type, EnvelopeID, State, LastError, Body string
	Attempts                                             int
	NextRun                                              time.Time
}

func TestInboxShowsWhatIsStuckAndBodiesOnlyOnRequest(t *testing.T) {
	s := newShell(t)
	app := newInboxApp(s)
	app.receive("north", "finished", "retrying")
	app.receive(hostile, "failed")
	app.await(1, 1, 1)

	assert.Regexp(t, `waiting +0 +-\nretrying +1 +\w+s\nrunning +0 +-\nfailed +1 `, s.ok("inbox", "stats", "inbox.db"))
	assert.Equal(t, 1, decode[map[string]struct{ Events int }](t, s.ok("inbox", "stats", "inbox.db", "--json"))["retrying"].Events)
	table, asJSON := s.ok("inbox", "list", "inbox.db"), s.ok("inbox", "list", "inbox.db", "--json")
	assert.Regexp(t, `\nretrying +north +envelope.cancelled +`+inboxEnvelope+` +retrying +1 +[-0-9: ]+the ledger is down\n`, table)
	assert.NotContains(t, table+asJSON, inboxTitle)

	got := decode[listedEvent](t, s.ok("inbox", "show", "inbox.db", " RETRYING\r\n", "--json"))
	assert.WithinDuration(t, time.Now().Add(time.Hour), got.NextRun, 10*time.Minute)
	assert.Equal(t, listedEvent{"retrying", "north", "envelope.cancelled", inboxEnvelope, "retrying", "the ledger is down\nsecond line", inboxBody("retrying"), 1, got.NextRun}, got)
	assert.Regexp(t, `(?s)State +failed\n.*Last error +events: malformed.*Body +\{.*`+inboxTitle, s.ok("inbox", "show", "inbox.db", "failed"))

	_, stderr := s.start("inbox", "list", "inbox.db", "--type", "envelope.complete").exits(0)
	assert.Contains(t, stderr, "is not a known type")
	for flags, want := range map[string]string{
		"--state Failed": "failed",
		"--tenant north --type ENVELOPE_CANCELLED": "finished retrying",
		"--tenant=":     "",
		"--type future": "",
		"--limit 1":     "finished",
		"--envelope " + strings.ToUpper(inboxEnvelope) + " --from 2020-01-01": "finished retrying failed",
		"--to 2020-01-01": "",
	} {
		var ids []string
		for _, e := range decode[[]listedEvent](t, s.ok(strings.Fields("inbox list inbox.db --json "+flags)...)) {
			ids = append(ids, e.ID)
		}
		assert.Equal(t, want, strings.Join(ids, " "), flags)
	}
}

func TestInboxRetriesReplaysAndDiscards(t *testing.T) {
	s := newShell(t)
	app := newInboxApp(s)
	for _, tenant := range []string{"", "north"} {
		app.receive(tenant, "retrying", "failed")
	}
	app.receive("north", "finished")
	app.await(2, 2, 1)

	app.mended.Store(true)
	assert.Equal(t, "Retrying 2 events.\n", s.ok("inbox", "retry", "inbox.db", "--all", "--state", "retrying"))
	app.await(0, 2, 3)

	assert.JSONEq(t, `[{"id":"finished","tenant":"north"}]`, s.ok("inbox", "replay", "inbox.db", "finished", "finished", "--json"))
	app.await(0, 2, 3)
	assert.EqualValues(t, 8, app.runs.Load())

	for line, want := range map[string]string{
		"failed":                         "choose one with --tenant",
		"--tenant north failed mistyped": `no event matches "mistyped"`,
		"--tenant north failed finished": `discard is for failed events, and "finished" is finished`,
		"--all --state finished":         "discard is for failed events",
		"--all --envelope=":              "--envelope is empty",
	} {
		assert.Contains(t, s.fails(strings.Fields("inbox discard inbox.db "+line)...), want)
	}
	for _, line := range []string{"", "--type envelope.cancelled", "failed --all"} {
		_, stderr := s.start(strings.Fields("inbox discard inbox.db " + line)...).exits(2)
		assert.Contains(t, stderr, "either event ids or --all")
	}
	app.await(0, 2, 3)
	assert.JSONEq(t, `[{"id":"failed"}]`, s.ok("inbox", "discard", "inbox.db", "failed", "--tenant=", "--json"))
	assert.Equal(t, "Discarded 1 event.\n", s.ok("inbox", "discard", "inbox.db", "--all"))
	app.await(0, 0, 5)
}

func TestInboxNamesWhatIsWrongWithTheStoreAndNoPassword(t *testing.T) {
	s := newShell(t).with("BROKEN_URL=postgres://app:hush@127.0.0.1:port/db", "OTHER_URL=mysql://app:hush@127.0.0.1/db", "EMPTY_URL=")
	s.write("empty.db", "")
	for store, want := range map[string]string{
		"missing.db":                            "missing.db",
		"empty.db":                              "there is no inbox in it",
		"postgres://app:hush@127.0.0.1/db":      "PGPASSWORD",
		"postgres://app:hu/hush@127.0.0.1/db":   "PGPASSWORD",
		"postgres://127.0.0.1/db?password=hush": "PGPASSWORD",
		"host=127.0.0.1 password=hush":          "PGPASSWORD",
		"env:postgres://app:hush@127.0.0.1/db":  "PGPASSWORD",
		"env:BROKEN_URL":                        "cannot be read",
		"env:OTHER_URL":                         "starts with postgres://",
		"env:EMPTY_URL":                         "EMPTY_URL is not set",
	} {
		output := s.fails("inbox", "stats", store)
		assert.Contains(t, output, want)
		assert.NotContains(t, output, "hush")
	}
	assert.NoFileExists(t, s.path("missing.db"))
	assert.Contains(t, s.fails("inbox", "stats", "empty.db", "--schema", "other"), "--schema is for PostgreSQL")
	assert.Contains(t, s.fails("inbox", "stats", "env:BROKEN_URL", "--schema="), "--schema is empty")
	assert.Contains(t, s.fails("inbox", "migrate", "empty.db"), "migrate is for PostgreSQL")
}

func TestInboxOnPostgres(t *testing.T) {
	whole := os.Getenv("BBSIGN_TEST_POSTGRES")
	if whole == "" {
		t.Skip("run under .ci/postgres")
	}
	server, err := url.Parse(whole)
	require.NoError(t, err)
	password, _ := server.User.Password()
	server.User = url.User(server.User.Username())
	s, schema := newShell(t), "test_"+strings.ToLower(rand.Text())
	pool, err := pgxpool.New(t.Context(), whole)
	require.NoError(t, err)
	t.Cleanup(func() {
		defer pool.Close()
		_, err := pool.Exec(context.Background(), "DROP SCHEMA "+schema+" CASCADE")
		require.NoError(t, err)
	})
	fromVariable := s.with("DATABASE_URL=\"" + whole + "\"\r\n")

	assert.Contains(t, fromVariable.fails("inbox", "stats", "env:DATABASE_URL", "--schema", schema), "there is no inbox in it")
	fromVariable.ok("inbox", "migrate", "env:DATABASE_URL", "--schema", schema)
	assert.Regexp(t, "failed +0", fromVariable.ok("inbox", "stats", "env:DATABASE_URL", "--schema", schema))

	app := &inboxApp{t: t}
	app.start(func(opts ...inbox.Option) (*inbox.Inbox, error) {
		return inboxpg.Open(t.Context(), pool, app, append(opts, inboxpg.WithSchema(schema))...)
	})
	app.receive("north", "retrying")
	app.await(1, 0, 0)
	app.mended.Store(true)
	s.with("PGPASSWORD="+password).ok("inbox", "retry", server.String(), "--schema", schema, "retrying")
	app.await(0, 0, 1)
}
