package archivetest_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/archive/archivetest"
)

func TestDir(t *testing.T) {
	archivetest.TestStore(t, func(t *testing.T) archive.Store { return archive.Dir(t.TempDir() + "/new") })
}

// A flawed store is sound but for one flaw, which is named after the promise that it breaks.
type flawed struct {
	archive.Store
	flaw  string
	mu    sync.Mutex
	reads int
}

var flaws = []string{
	"content comes back unchanged", "names come back unchanged", "Put replaces", "a failed Put changes nothing",
	"a cancelled Put changes nothing", "readers see only whole files", "a missing file is ErrNotExist",
	"List gives the names directly in a folder", "a missing folder is empty", "List goes past one page",
	"Delete removes one file", "deleting a missing file is no error",
}

func (f *flawed) exists(ctx context.Context, name string) bool {
	file, err := f.Store.Open(ctx, name)
	return err == nil && file.Close() == nil
}

func (f *flawed) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	data, err := io.ReadAll(content)
	switch f.flaw {
	case "content comes back unchanged":
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	case "names come back unchanged":
		name = strings.ReplaceAll(name, "+", " ")
	case "Put replaces":
		if f.exists(ctx, name) {
			return nil
		}
	case "a cancelled Put changes nothing":
		err, ctx = ctx.Err(), context.WithoutCancel(ctx)
	}
	return errors.Join(err, f.Store.Put(ctx, name, bytes.NewReader(data)))
}

func (f *flawed) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	file, err := f.Store.Open(ctx, name)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch f.reads++; {
	case f.flaw == "a missing file is ErrNotExist" && err != nil:
		return nil, errors.New("404")
	case f.flaw == "readers see only whole files" && f.reads == 10:
		return io.NopCloser(io.LimitReader(file, 1000)), err
	}
	return file, err
}

func (f *flawed) List(ctx context.Context, folder string) ([]string, error) {
	names, err := f.Store.List(ctx, folder)
	switch {
	case f.flaw == "List gives the names directly in a folder" && len(names) > 0:
		names[0] += "/"
	case f.flaw == "a missing folder is empty" && len(names) == 0:
		err = fs.ErrNotExist
	case f.flaw == "List goes past one page":
		names = names[:min(len(names), 1000)]
	}
	return names, err
}

func (f *flawed) Delete(ctx context.Context, name string) error {
	switch {
	case f.flaw == "Delete removes one file":
		_ = f.Store.Delete(ctx, name+".pdf")
	case f.flaw == "deleting a missing file is no error" && !f.exists(ctx, name):
		return fs.ErrNotExist
	}
	return f.Store.Delete(ctx, name)
}

// TestStore fails the test that calls it, so this one calls it in a second process.
func TestEachBrokenPromiseIsFound(t *testing.T) {
	const child = "ARCHIVETEST_CHILD"
	if os.Getenv(child) != "" {
		archivetest.TestStore(t, func(t *testing.T) archive.Store {
			_, promise, _ := strings.Cut(t.Name(), "/")
			return &flawed{Store: archive.Dir(t.TempDir()), flaw: strings.ReplaceAll(promise, "_", " ")}
		})
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1")
	out, err := cmd.CombinedOutput()
	require.Error(t, err)
	for _, flaw := range flaws {
		assert.Contains(t, string(out), "--- FAIL: "+t.Name()+"/"+strings.ReplaceAll(flaw, " ", "_")+" ")
	}
	assert.NotContains(t, string(out), "--- PASS", "every promise has a store that breaks it")
}
