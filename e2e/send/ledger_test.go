// Package send_test runs package send on real databases and in real processes. PostgreSQL
// comes from .ci/postgres, and its tests are skipped without it.
package send_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// A place is where a ledger lies. Its driver is empty for a folder.
type place struct{ Driver, Source string }

func (p place) db(t testing.TB) *sql.DB {
	db, err := sql.Open(p.Driver, p.Source)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func (p place) open(t testing.TB) send.Ledger {
	if p.Driver == "" {
		return send.Dir(p.Source)
	}
	ledger, err := send.SQL(t.Context(), p.db(t))
	require.NoError(t, err)
	return ledger
}

// postgres returns an empty schema.
func postgres(t *testing.T) place {
	server := place{"pgx", os.Getenv("BBSIGN_TEST_POSTGRES")}
	if server.Source == "" {
		t.Skip("BBSIGN_TEST_POSTGRES is not set")
	}
	schema := "s" + strings.ToLower(rand.Text())
	_, err := server.db(t).ExecContext(t.Context(), "CREATE SCHEMA "+schema)
	require.NoError(t, err)
	return place{"pgx", server.Source + "&search_path=" + schema}
}

// onDatabases gives SQLite no busy timeout, as a user who sets nothing would.
func onDatabases(t *testing.T, test func(*testing.T, place)) {
	t.Run("SQLite", func(t *testing.T) { test(t, place{"sqlite", filepath.Join(t.TempDir(), "app.db")}) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, postgres(t)) })
}

func onEveryLedger(t *testing.T, test func(*testing.T, place)) {
	t.Run("Dir", func(t *testing.T) { test(t, place{Source: filepath.Join(t.TempDir(), "new", "ledger")}) })
	onDatabases(t, test)
}

func TestOneOfManyWritersWinsEachVersion(t *testing.T) {
	onEveryLedger(t, func(t *testing.T, p place) {
		const versions = 10
		var wins [versions]atomic.Int32
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				ledger := p.open(t) // they also race to create the table
				for after := range int64(versions) {
					if err := ledger.Write(t.Context(), "id", after, fmt.Append(nil, after+1)); err == nil {
						wins[after].Add(1)
					} else {
						assert.ErrorIs(t, err, send.ErrConflict)
					}
				}
			})
		}
		writers.Wait()
		for after := range wins {
			assert.EqualValues(t, 1, wins[after].Load())
		}
		for id, want := range map[string]string{"id": "10 10", "other": " 0"} {
			record, version, err := p.open(t).Read(t.Context(), id)
			require.NoError(t, err)
			assert.Equal(t, want, fmt.Sprint(string(record), " ", version))
		}
	})
}

func TestATableOfFormat1StillOpens(t *testing.T) {
	dump, err := os.ReadFile(filepath.Join("testdata", "format1.sql"))
	require.NoError(t, err)
	srv := bbsigntest.NewServer()
	defer srv.Close()
	onDatabases(t, func(t *testing.T, p place) {
		_, err := p.db(t).ExecContext(t.Context(), string(dump))
		require.NoError(t, err)
		id, err := send.New(srv.Client(), p.open(t)).Check(t.Context(), "lease-1042", send.Contract{
			Title:   "Lease",
			Files:   []send.File{{Name: "lease.pdf", Content: strings.NewReader("%PDF-1.4 the lease")}},
			Signers: []send.Signer{{Name: "Ana Ruiz", Email: "ana@example.com"}, {Name: "Luis Peña", Email: "luis@example.com"}},
		})
		require.NoError(t, err)
		assert.Equal(t, "31fc32c9-43d4-4585-a054-2ed497e965af", id)
	})
}

func TestAWriteOutlivesACrashOfPostgreSQL(t *testing.T) {
	p := postgres(t)
	control := os.Getenv("BBSIGN_TEST_POSTGRES_CTL")
	if control == "" || os.Getenv("BBSIGN_TEST_LONG") == "" {
		t.Skip("it stops the server, so it needs BBSIGN_TEST_POSTGRES_CTL and BBSIGN_TEST_LONG")
	}
	p.Source += "&synchronous_commit=off"
	ledger := p.open(t)
	for after := range int64(50) {
		require.NoError(t, ledger.Write(t.Context(), "id", after, []byte("{}")))
	}
	require.NoError(t, exec.Command(control, "crash").Run())
	require.NoError(t, exec.Command(control, "start").Run())
	_, version, err := ledger.Read(t.Context(), "id")
	require.NoError(t, err)
	assert.EqualValues(t, 50, version)
}
