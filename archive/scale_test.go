package archive_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// A memoryStore stands for a bucket: it counts its calls, and can add a delay to each.
type memoryStore struct {
	delay time.Duration
	calls atomic.Int64

	mu      sync.Mutex
	files   map[string][]byte
	folders map[string]map[string]bool
}

func newMemoryStore(delay time.Duration) *memoryStore {
	return &memoryStore{delay: delay, files: map[string][]byte{}, folders: map[string]map[string]bool{}}
}

func (s *memoryStore) call() (done func()) {
	s.calls.Add(1)
	time.Sleep(s.delay)
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *memoryStore) Put(_ context.Context, name string, content io.ReadSeeker) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	defer s.call()()
	for s.files[name] = data; name != "."; name = path.Dir(name) {
		if s.folders[path.Dir(name)] == nil {
			s.folders[path.Dir(name)] = map[string]bool{}
		}
		s.folders[path.Dir(name)][path.Base(name)] = true
	}
	return nil
}

func (s *memoryStore) Open(_ context.Context, name string) (io.ReadCloser, error) {
	defer s.call()()
	data, ok := s.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

func (s *memoryStore) List(_ context.Context, folder string) ([]string, error) {
	defer s.call()()
	return slices.Collect(maps.Keys(s.folders[path.Clean(folder)])), nil
}

func (s *memoryStore) Delete(_ context.Context, name string) error {
	defer s.call()()
	delete(s.files, name)
	delete(s.folders[path.Dir(name)], path.Base(name))
	return nil
}

// callsOf returns how many calls work makes.
func (s *memoryStore) callsOf(work func()) int {
	before := s.calls.Load()
	work()
	return int(s.calls.Load() - before)
}

func filledWorld(t testing.TB, envelopes int, names []string, opts ...bbsigntest.Option) *world {
	w := newWorld(t, opts...)
	w.sub.Remove()
	for range envelopes {
		w.complete(names...)
	}
	return w
}

func mustSync(t testing.TB, a *archive.Archive) archive.Report {
	report, err := a.Sync(t.Context())
	assert.NoError(t, err)
	assert.NoError(t, report.Err())
	return report
}

func TestTwoReplicasShareTheWorkOfAThousandEnvelopes(t *testing.T) {
	t.Parallel()
	w, store := filledWorld(t, 1000, nil), newMemoryStore(0)
	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() { mustSync(t, archive.New(w.Client(), store, quiet)) })
	}
	replicas.Wait()
	t.Log("evidence downloads:", w.Calls()["downloadEvidenceCertificate"])
	assert.LessOrEqual(t, w.Calls()["downloadEvidenceCertificate"], 1100)

	a := archive.New(w.Client(), store, quiet, archive.WithClock(w.Now))
	assert.LessOrEqual(t, store.callsOf(func() { assert.Equal(t, 20, mustSync(t, a).Rehashed) }), 400)
	w.Advance(day)
	assert.LessOrEqual(t, store.callsOf(func() { assert.Equal(t, 36, mustSync(t, a).Rehashed) }), 400)
	checked, err := a.Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, archive.Report{Envelopes: 1000, Files: 3000, Unconfirmed: 1000}, checked)
}

func TestAnIdleSyncReadsNothingForEachEnvelope(t *testing.T) {
	t.Parallel()
	w, store := newWorld(t), newMemoryStore(0)
	var app ledger
	a := archive.New(w.Client(), store, quiet, archive.WithVerifyByFile(), app.option(), archive.WithOnChange(app.record))
	idleCalls := func(more int) int {
		for range more {
			w.send()
			require.NoError(t, a.Dispatch(t.Context(), w.completion(w.complete())))
		}
		mustSync(t, a)
		return store.callsOf(func() { mustSync(t, a) })
	}
	few := idleCalls(25)
	assert.Equal(t, few, idleCalls(25))
	assert.LessOrEqual(t, few, 200)
}

func TestTheRehashComesRoundToEveryEnvelope(t *testing.T) {
	t.Parallel()
	const envelopes = 90
	w := filledWorld(t, envelopes, nil)
	for _, tc := range []struct {
		every time.Duration
		syncs int
	}{{0, 5}, {time.Hour, 5}, {14 * day, 2}, {40 * day, 1}} {
		store, now := newMemoryStore(0), time.Now()
		syncAnew := func() archive.Report {
			return mustSync(t, archive.New(w.Client(), store, quiet, archive.WithClock(func() time.Time { return now })))
		}
		syncAnew()
		assert.Equal(t, 20, syncAnew().Rehashed)
		for name := range store.files {
			if path.Base(name) == "contract.pdf" {
				store.files[name] = nil
			}
		}
		repaired := 0
		for range tc.syncs {
			now = now.Add(tc.every)
			repaired += len(syncAnew().Repaired)
		}
		assert.Equal(t, envelopes, repaired, "every %v", tc.every)
	}
}

// docs/performance.md publishes these figures.
func TestStoreCallsForOneEnvelope(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	byEvent, bySync := newMemoryStore(0), newMemoryStore(0)
	a := archive.New(w.Client(), byEvent, quiet)
	const eachSync = 8
	assert.Equal(t, map[string]int{"first event": 2, "progress": 1, "completion": 12, "Sync": 10, "re-hash": 8, "Open": 6}, map[string]int{
		"first event": byEvent.callsOf(func() { require.NoError(t, a.Dispatch(t.Context(), w.event(id, "envelope.sent"))) }),
		"progress":    byEvent.callsOf(func() { require.NoError(t, a.Dispatch(t.Context(), w.event(id, "signer.signed"))) }),
		"completion":  byEvent.callsOf(func() { require.NoError(t, a.Dispatch(t.Context(), w.completion(id))) }),
		"Sync":        bySync.callsOf(func() { mustSync(t, archive.New(w.Client(), bySync, quiet)) }) - eachSync,
		"re-hash":     byEvent.callsOf(func() { mustSync(t, a) }) - eachSync,
		"Open": byEvent.callsOf(func() {
			_, err := a.Open(t.Context(), id, "contract.pdf")
			require.NoError(t, err)
		}),
	})
}
