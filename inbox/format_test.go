package inbox_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
)

// These tests hold the format that docs/inbox.md promises. Users have it on disk, so
// add to them when it grows, and change nothing that is here.

// firstRiverSchema is the last of River's migrations that the first release applied.
const firstRiverSchema = 8

func TestStoredFormat(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		accept(t, s.open(t, new(tally)), []byte(`{"id":"abc","type":"test"}`))

		var kind, queue, args, key string
		var states int
		require.NoError(t, s.connect(t).QueryRow(s.pick(
			"SELECT kind, queue, json(args), lower(hex(unique_key)), unique_states FROM river_job",
			"SELECT kind, queue, args::text, encode(unique_key, 'hex'), unique_states::int FROM river_job",
		)).Scan(&kind, &queue, &args, &key, &states))

		assert.Equal(t, "bbsign_event", kind)
		assert.Equal(t, "bbsign", queue)
		assert.JSONEq(t, `{"id":"YWJj","type":"dGVzdA==","envelope":"47DEQpj8HBSa","body":"eyJpZCI6ImFiYyIsInR5cGUiOiJ0ZXN0In0="}`, args)
		assert.Equal(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", key)
		assert.Equal(t, 0xff, states)
	})
}

func TestStoredFormatOfATenantsEvent(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		require.NoError(t, s.open(t, new(tally)).Dispatch(as(t, "north"), event("abc")))

		var queue, tenant, envelope, key string
		require.NoError(t, s.connect(t).QueryRow("SELECT queue, args ->> 'tenant', args ->> 'envelope', "+
			s.pick("lower(hex(unique_key))", "encode(unique_key, 'hex')")+" FROM river_job").Scan(&queue, &tenant, &envelope, &key))

		envelopeSum := sha256.Sum256([]byte(envelopeID))
		assert.Equal(t, []string{"bbsign_tenant", "bm9ydGg=", encode(envelopeSum[:9])}, []string{queue, tenant, envelope})
		assert.Equal(t, fmt.Sprintf("%x%x", sha256.Sum256([]byte("abc")), sha256.Sum256([]byte("north"))), key)
	})
}

func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		installRiver(t, s, firstRiverSchema)
		s.exec(t, "CREATE TABLE bbsign_inbox (unused integer)")
		ended := s.ago("1 hour")
		finalizedAt := map[string]string{"available": "NULL", "retryable": "NULL", "completed": ended, "cancelled": ended, "discarded": ended}
		for state, at := range finalizedAt {
			key := fmt.Sprintf(s.pick(`x'%x', 255`, `'\x%x', B'11111111'`), sha256.Sum256([]byte(state)))
			s.exec(t, "INSERT INTO river_job (kind, queue, max_attempts, state, finalized_at, args, unique_key, unique_states) "+
				"VALUES ('bbsign_event', 'bbsign', 47, '"+state+"', "+at+", "+argsOf(s, state)+", "+key+")")
		}

		runs := new(tally)
		box := s.open(t, runs)
		for id := range finalizedAt {
			send(t, box, id)
		}
		for _, f := range failures(t, box) {
			require.NoError(t, box.Retry(t.Context(), f.EventID))
		}

		assert.Equal(t, inbox.Stats{Finished: 5}, drain(t, box))
		assert.Equal(t, onceEach("available", "retryable", "cancelled", "discarded"), runs.counts())
		assert.Len(t, list(t, box, inbox.Filter{EnvelopeID: envelopeID}), 5)
		assert.Empty(t, list(t, box, inbox.Filter{EnvelopeID: "another"}))
	})
}

// argsOf is SQL for the stored form of event(id).
func argsOf(s store, id string) string {
	args := fmt.Sprintf(`'{"id":%q,"type":"c2lnbmVyLnNpZ25lZA==","body":%q}'`, encode(id), encode(body(id)))
	return s.pick("jsonb("+args+")", args)
}

// installRiver makes River's tables as an application would, up to a version, or all with 0.
func installRiver(tb testing.TB, s store, version int) {
	if !s.onPostgres() {
		migrateRiver(tb, riversqlite.New(s.connect(tb)), s, version)
		return
	}
	s.exec(tb, "CREATE SCHEMA "+s.Schema)
	migrateRiver(tb, riverpgxv5.New(newPool(tb, "")), s, version)
}

func migrateRiver[Tx any](tb testing.TB, driver riverdriver.Driver[Tx], s store, version int) {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Schema: s.Schema, Logger: quiet})
	require.NoError(tb, err)
	_, err = migrator.Migrate(tb.Context(), rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: version})
	require.NoError(tb, err)
}
