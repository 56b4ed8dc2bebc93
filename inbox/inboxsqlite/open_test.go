package inboxsqlite_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// What both databases do is tested in package inbox.

func open(t *testing.T, path string) *inbox.Inbox {
	box, err := inboxsqlite.Open(t.Context(), path, webhooks.DispatcherFunc(func(context.Context, events.Event) error { return nil }),
		inbox.WithName("the tests"), inbox.WithLogger(slog.New(slog.DiscardHandler)))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, box.Close(context.Background())) })
	return box
}

// store dispatches an event whose body is a little over size.
func store(t *testing.T, box *inbox.Inbox, id string, size int) error {
	e, err := events.Parse(fmt.Appendf(nil, `{"id":%q,"type":"probe","data":%q}`, id, strings.Repeat("x", size)))
	require.NoError(t, err)
	return box.Dispatch(t.Context(), e)
}

func finished(t *testing.T, box *inbox.Inbox) int {
	require.NoError(t, box.Drain(t.Context()))
	stats, err := box.Stats(t.Context())
	require.NoError(t, err)
	return stats.Finished
}

func TestPathIsTakenLiterally(t *testing.T) {
	name := "in box #1 %41 ñ&=.db"
	if runtime.GOOS != "windows" {
		name += "?mode=memory"
	}
	t.Chdir(t.TempDir())

	require.NoError(t, store(t, open(t, name), "e", 0))

	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{name, name + "-wal", name + "-shm", name + "-lock"}, files)
}

func TestOpenNamesWhatIsWrongWithThePath(t *testing.T) {
	t.Chdir(t.TempDir())
	notes := []byte(strings.Repeat("someone's notes\n", 100))
	require.NoError(t, os.WriteFile("notes.txt", notes, 0o600))

	for path, want := range map[string]string{
		"":                 "the path is empty",
		":memory:":         "must be a file on disk",
		"file:inbox.db":    "not a plain file name",
		"missing/inbox.db": "missing does not exist",
		".":                "is a folder",
		"notes.txt":        "notes.txt: .*file is not a database",
	} {
		box, err := inboxsqlite.Open(t.Context(), path, webhooks.Callbacks{})
		require.Error(t, err, path)
		assert.Regexp(t, want, err.Error())
		assert.Nil(t, box)
	}

	after, err := os.ReadFile("notes.txt")
	require.NoError(t, err)
	assert.Equal(t, notes, after)
	_, err = inboxsqlite.Open(t.Context(), "missing/inbox.db", webhooks.Callbacks{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

// Only a power cut would show the difference, so this asks the inbox's own connection.
func TestCommitsWaitForTheDisk(t *testing.T) {
	settings := make([]driver.Value, 2)
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, dsn string) error {
		if !strings.Contains(dsn, "/observed.db?") {
			return nil
		}
		rows, err := conn.QueryContext(context.Background(), "SELECT * FROM pragma_journal_mode, pragma_synchronous", nil)
		if err != nil {
			return err
		}
		return errors.Join(rows.Next(settings), rows.Close())
	})

	require.NoError(t, open(t, filepath.Join(t.TempDir(), "observed.db")).Close(t.Context()))

	const full = int64(2)
	assert.Equal(t, []driver.Value{"wal", full}, settings)
}

func TestSchemaIsRefused(t *testing.T) {
	_, err := inboxsqlite.Open(t.Context(), filepath.Join(t.TempDir(), "inbox.db"), webhooks.Callbacks{}, inboxpg.WithSchema("other"))
	assert.ErrorContains(t, err, "WithSchema is for PostgreSQL")
}
