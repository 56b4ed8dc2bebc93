//go:build unix

package inboxsqlite_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// modes returns the permissions of each file whose name starts with path, by the rest of its name.
func modes(t *testing.T, path string) map[string]fs.FileMode {
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	modes := map[string]fs.FileMode{}
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		modes[file[len(path):]] = info.Mode()
	}
	return modes
}

func TestFilesArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	private := map[string]fs.FileMode{"": 0o600, "-wal": 0o600, "-shm": 0o600, "-lock": 0o600}
	path := filepath.Join(t.TempDir(), "inbox.db")

	require.NoError(t, store(t, open(t, path), "e", 0))
	assert.Equal(t, private, modes(t, path), "when new")

	for suffix := range private {
		require.NoError(t, os.Chmod(path+suffix, 0o664))
	}
	link := filepath.Join(t.TempDir(), "link.db")
	require.NoError(t, os.Symlink(path, link))
	open(t, link)
	assert.Equal(t, private, modes(t, path), "when they were open to others")
}

func TestNothingIsAcknowledgedWhileTheFileIsGone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inbox.db")
	box := open(t, path)

	require.NoError(t, os.Rename(path, path+".moved"))
	require.ErrorContains(t, store(t, box, "e", 0), "a file of the inbox is gone")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.ErrorContains(t, store(t, box, "e", 0), "was replaced")
	require.NoError(t, os.Rename(path+".moved", path))

	require.NoError(t, store(t, box, "e", 0))
	assert.Equal(t, 1, finished(t, box))
}

// SQLite would go on committing to the deleted file, which a crash then takes with it.
func TestNothingIsAcknowledgedOnceTheWALIsDeleted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inbox.db")
	box := open(t, path)
	require.NoError(t, store(t, box, "before", 0))

	require.NoError(t, os.Remove(path+"-wal"))

	require.ErrorContains(t, store(t, box, "e", 0), "open the inbox again")
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(file, []byte("YmVmb3Jl")), "the id, in base64, is safe from a kill")
	require.NoError(t, box.Close(t.Context()))
	box = open(t, path)
	require.NoError(t, store(t, box, "e", 0))
	assert.Equal(t, 2, finished(t, box))
}

func TestNothingIsAcknowledgedOnceTheLogOrItsIndexIsReplaced(t *testing.T) {
	for _, suffix := range []string{"-wal", "-shm"} {
		path := filepath.Join(t.TempDir(), "inbox.db")
		box := open(t, path)
		require.NoError(t, store(t, box, "before", 0))

		require.NoError(t, os.Remove(path+suffix))
		require.NoError(t, os.WriteFile(path+suffix, nil, 0o600)) // as the next process to open the file does

		for range 10 {
			require.ErrorContains(t, store(t, box, "e", 0), suffix+" was replaced")
		}
	}
}

func TestNothingIsAcknowledgedOnceTheLogIsEmptied(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inbox.db")
	box := open(t, path)
	require.NoError(t, store(t, box, "before", 0))
	require.Equal(t, 1, finished(t, box))

	require.NoError(t, os.Truncate(path+"-wal", 0))

	require.Error(t, store(t, box, "e", 0))
}

// A limit on the size of this process's files stands in for a full disk.
func TestInboxRecoversFromAFullDisk(t *testing.T) {
	box := open(t, filepath.Join(t.TempDir(), "inbox.db"))
	require.NoError(t, store(t, box, "before", 0))
	require.Equal(t, 1, finished(t, box))
	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: roomy.Max}))
	err := store(t, box, "large", 1<<20)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))

	require.ErrorContains(t, err, "disk")
	require.NoError(t, store(t, box, "large", 1<<20))
	assert.Equal(t, 2, finished(t, box))
}
