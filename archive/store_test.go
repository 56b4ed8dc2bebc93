package archive_test

import (
	"context"
	"io"
	"os"
	"sync"
	"testing"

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
