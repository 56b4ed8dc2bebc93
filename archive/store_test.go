package archive_test

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

// A narrowStore has one connection, which an open file holds until it is closed.
type narrowStore struct {
	archive.Store
	connection *sync.Mutex
}

func (s narrowStore) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	s.connection.Lock()
	defer s.connection.Unlock()
	return s.Store.Put(ctx, name, content)
}

func (s narrowStore) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	s.connection.Lock()
	file, err := s.Store.Open(ctx, name)
	if err != nil {
		s.connection.Unlock()
		return nil, err
	}
	return heldFile{file, s.connection}, nil
}

type heldFile struct {
	io.ReadCloser
	connection *sync.Mutex
}

func (f heldFile) Close() error {
	defer f.connection.Unlock()
	return f.ReadCloser.Close()
}

func TestAStoreWithOneConnectionIsEnough(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		w.complete("a.pdf", "b.pdf")
	}
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	report, err := archive.New(w.Client(), narrowStore{archive.Dir(w.dir), new(sync.Mutex)}, archive.WithVerifyByFile()).Sync(t.Context())
	require.NoError(t, err)
	assert.Equal(t, archive.Report{Envelopes: 3, Missed: 3, Files: 12, First: true}, report)
	assert.Empty(t, w.check())
	left, err := os.ReadDir(spool)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// A stallingStore leaves one call of one method unanswered until its context ends.
type stallingStore struct {
	archive.Store
	method  string
	stalled *atomic.Bool
}

func (s stallingStore) stall(ctx context.Context, method string) error {
	if method == s.method && s.stalled.CompareAndSwap(false, true) {
		<-ctx.Done()
		return ctx.Err()
	}
	return nil
}

func (s stallingStore) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	return errors.Join(s.stall(ctx, "Put"), s.Store.Put(ctx, name, content))
}

func (s stallingStore) Delete(ctx context.Context, name string) error {
	return errors.Join(s.stall(ctx, "Delete"), s.Store.Delete(ctx, name))
}

func (s stallingStore) List(ctx context.Context, folder string) ([]string, error) {
	if err := s.stall(ctx, "List"); err != nil {
		return nil, err
	}
	return s.Store.List(ctx, folder)
}

func (s stallingStore) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := s.stall(ctx, "Open"); err != nil {
		return nil, err
	}
	file, err := s.Store.Open(ctx, name)
	return stallingFile{file, func() error { return s.stall(ctx, "Read") }}, err
}

type stallingFile struct {
	io.ReadCloser
	stall func() error
}

func (f stallingFile) Read(p []byte) (int, error) {
	if err := f.stall(); err != nil {
		return 0, err
	}
	return f.ReadCloser.Read(p)
}

func TestACallThatTheStoreNeverAnswersEnds(t *testing.T) {
	w := newWorld(t)
	id, store := w.complete(), newMemoryStore(0)
	mustSync(t, archive.New(w.Client(), store, quiet))
	for _, method := range []string{"Put", "Open", "Read", "List", "Delete"} {
		a := archive.New(w.Client(), stallingStore{store, method, new(atomic.Bool)}, quiet, archive.WithStoreTimeout(10*time.Millisecond))
		_, err := a.Manifest(t.Context(), id)
		require.ErrorContains(t, errors.Join(err, a.Ready(t.Context())), "did not answer in time", method)
		assert.Equal(t, 1, mustSync(t, a).Rehashed, method)
	}
}
