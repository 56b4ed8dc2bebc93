package inboxsqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// With these in its environment, the test binary is another process that uses a file.
const roleVariable, pathVariable = "BBSIGN_TEST_ROLE", "BBSIGN_TEST_PATH"

func TestMain(m *testing.M) {
	var err error
	switch path := os.Getenv(pathVariable); os.Getenv(roleVariable) {
	case "backup":
		err = backUp(path)
	case "replica":
		err = handleOne(path)
	default:
		m.Run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

// backUp comes and goes as the sqlite3 command does.
func backUp(path string) error {
	db, err := sql.Open("sqlite", path+"?_busy_timeout=10000")
	if err != nil {
		return err
	}
	_, err = db.Exec("VACUUM INTO ?", path+".copy")
	return errors.Join(err, db.Close())
}

func handleOne(path string) error {
	ctx := context.Background()
	box, err := inboxsqlite.Open(ctx, path, webhooks.DispatcherFunc(func(context.Context, events.Event) error { return nil }), inbox.WithName("the tests"))
	if err != nil {
		return err
	}
	e, err := events.Parse([]byte(`{"id":"of the replica","type":"probe"}`))
	return errors.Join(err, box.Dispatch(ctx, e), box.Drain(ctx), box.Close(ctx))
}

func runAs(t *testing.T, role, path string, user *syscall.Credential) {
	output, err := tryAs(t, role, path, user)
	require.NoError(t, err, "%s", output)
}

func tryAs(t *testing.T, role, path string, user *syscall.Credential) (output []byte, err error) {
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe") // another user cannot enter the binary's folder
	cmd.Env, cmd.Dir = append(os.Environ(), roleVariable+"="+role, pathVariable+"="+path), "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	return cmd.CombinedOutput()
}

func TestBackupKeepsTheLogAfterTheProcessHasReadTheFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inbox.db")
	box := open(t, path)
	require.NoError(t, store(t, box, "before", 0))
	require.Equal(t, 1, finished(t, box))
	admin, err := inboxsqlite.OpenAdmin(t.Context(), path)
	require.NoError(t, err)
	require.NoError(t, admin.Close(t.Context()))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		_, err := os.ReadFile(path + suffix) // which drops SQLite's own locks
		require.NoError(t, err)
	}

	runAs(t, "backup", path, nil)

	require.NoError(t, store(t, box, "after", 0))
	runAs(t, "replica", path, nil)
	assert.Equal(t, 3, finished(t, box))
	assert.Equal(t, 1, finished(t, open(t, path+".copy")))
}

func TestNoInboxStartsASecondLogWhileTheFirstIsInUse(t *testing.T) {
	for _, deleted := range []string{"-wal", "-shm", "-*"} {
		t.Run(deleted, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "inbox.db")
			box := open(t, path)
			require.NoError(t, store(t, box, "before", 0))
			files, err := filepath.Glob(path + deleted)
			require.NoError(t, err)
			for _, file := range files {
				require.NoError(t, os.Remove(file))
			}

			output, _ := tryAs(t, "replica", path, nil)
			_, err = inboxsqlite.OpenAdmin(t.Context(), path)

			assert.Contains(t, string(output), "deleted while in use")
			require.ErrorContains(t, err, "deleted while in use")
			require.NoError(t, box.Close(t.Context()))
			runAs(t, "replica", path, nil)
			assert.Equal(t, 2, finished(t, open(t, path)))
		})
	}
}

func TestFileThatIsMountedWithoutItsFolderIsRefused(t *testing.T) {
	host, container := filepath.Join(t.TempDir(), "inbox.db"), filepath.Join(t.TempDir(), "inbox.db")
	require.NoError(t, errors.Join(os.WriteFile(host, nil, 0o600), os.WriteFile(container, nil, 0o600)))
	if err := syscall.Mount(host, container, "", syscall.MS_BIND, ""); err != nil {
		t.Skip("this user cannot mount: ", err)
	}
	defer func() { require.NoError(t, syscall.Unmount(container, syscall.MNT_DETACH)) }()

	_, err := inboxsqlite.Open(t.Context(), container, webhooks.Callbacks{})

	assert.ErrorContains(t, err, "mount its folder")
}

func TestCloseFoldsTheLogInAndLeavesNoFileOpen(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, filepath.Join(dir, "inbox.db")), open(t, filepath.Join(dir, "inbox.db"))

	require.NoError(t, first.Close(t.Context()))
	require.NoError(t, second.Close(t.Context()))

	assert.NoFileExists(t, filepath.Join(dir, "inbox.db-wal"))
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // one was the listing's own
		assert.False(t, strings.HasPrefix(target, dir), target)
	}
}

func TestGroupWritableFileOfAnotherUserOpens(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can be two users")
	}
	const member, group = 61001, 61002
	dir := t.TempDir()
	path := filepath.Join(dir, "inbox.db")
	require.NoError(t, open(t, path).Close(t.Context()))
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o711))
	for name, mode := range map[string]os.FileMode{dir: 0o770, path: 0o660} {
		require.NoError(t, errors.Join(os.Chown(name, 0, group), os.Chmod(name, mode)))
	}

	runAs(t, "replica", path, &syscall.Credential{Uid: member, Gid: group})

	assert.EqualValues(t, 0o660, modes(t, path)[""])
	assert.Equal(t, 1, finished(t, open(t, path)))
}
