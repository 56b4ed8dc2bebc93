package wholefile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

func draft(t *testing.T, folder, content string) *wholefile.Draft {
	t.Helper()
	d, err := wholefile.New(folder)
	require.NoError(t, err)
	t.Cleanup(d.Discard)
	_, err = d.WriteString(content)
	require.NoError(t, err)
	return d
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

func TestAFileHasItsNameOnlyOnceItIsWhole(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new", "root")
	target := filepath.Join(root, "a", "b", "file")
	d := draft(t, filepath.Join(root, "tmp"), "one")
	assert.NoFileExists(t, target)
	require.NoError(t, d.Replace(target))
	d.Discard()
	assert.Equal(t, "one", read(t, target))
	require.NoError(t, draft(t, root, "two").Replace(target))
	assert.Equal(t, "two", read(t, target))

	require.NoError(t, wholefile.Remove(target))
	require.NoError(t, wholefile.Remove(target))
	assert.NoFileExists(t, target)
}

func TestKeepNeverReplacesADifferentFile(t *testing.T) {
	root := t.TempDir()
	target := filepath.Join(root, "file")
	var kept atomic.Int32
	var writers sync.WaitGroup
	for i := range 8 {
		d := draft(t, root, strconv.Itoa(i))
		writers.Go(func() {
			defer d.Discard()
			if err := d.Keep(target); err == nil {
				kept.Add(1)
			} else {
				assert.ErrorIs(t, err, wholefile.ErrDifferent)
				assert.ErrorIs(t, err, fs.ErrExist)
			}
		})
	}
	writers.Wait()
	assert.EqualValues(t, 1, kept.Load())
	left, err := os.ReadDir(root)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	require.NoError(t, draft(t, root, read(t, target)).Keep(target), "the same bytes again")
	require.ErrorIs(t, draft(t, root, read(t, target)).Claim(target), fs.ErrExist)
	assert.NoError(t, draft(t, root, "").Claim(target+"2"))
}

func TestOnlyAbandonedDraftsAreSwept(t *testing.T) {
	root := t.TempDir()
	for name, age := range map[string]time.Duration{".bbsign-old.part": 2 * time.Hour, ".bbsign-new.part": 0, "theirs.part": 2 * time.Hour} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), nil, 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(root, name), time.Time{}, time.Now().Add(-age)))
	}
	draft(t, root, "")
	assert.NoFileExists(t, filepath.Join(root, ".bbsign-old.part"))
	assert.FileExists(t, filepath.Join(root, ".bbsign-new.part"))
	assert.FileExists(t, filepath.Join(root, "theirs.part"))
}
