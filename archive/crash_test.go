package archive_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A hookedStore runs before ahead of each change, which fails if that does.
type hookedStore struct {
	archive.Store
	before func(name string) error
}

func (s hookedStore) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	if err := s.before(name); err != nil {
		return err
	}
	return s.Store.Put(ctx, name, content)
}

func (s hookedStore) Delete(ctx context.Context, name string) error {
	if err := s.before(name); err != nil {
		return err
	}
	return s.Store.Delete(ctx, name)
}

func (w *world) hooked(before func(name string) error, opts ...archive.Option) *archive.Archive {
	return archive.New(w.Client(), hookedStore{archive.Dir(w.dir), before}, append(opts, quiet)...)
}

func TestStoppingAfterAnyChangeLeadsToTheSameArchive(t *testing.T) {
	want := newWorld(t)
	e := want.completion(want.complete("a.pdf", "a.pdf"))
	require.NoError(t, want.archive().Dispatch(t.Context(), e))

	for changes, stopped := int32(0), true; stopped; changes++ {
		w := want.elsewhere()
		var made atomic.Int32
		err := w.hooked(func(string) error {
			if made.Add(1) > changes {
				return errors.New("killed")
			}
			return nil
		}).Dispatch(t.Context(), e)
		stopped = err != nil

		stored := len(w.contents())
		var fetched atomic.Int32
		require.NoError(t, w.hooked(func(name string) error {
			if !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, archive.ManifestName) {
				fetched.Add(1)
			}
			return nil
		}, archive.WithClock(func() time.Time { return time.Now().Add(time.Minute) })).Dispatch(t.Context(), e))
		assert.Equal(t, want.contents(), w.contents(), "after %d changes", changes)
		assert.Equal(t, max(4-stored, 0), int(fetched.Load()), "after %d changes", changes)
	}
}

func TestAProcessThatKnowsLessDoesNotUndoOneThatKnowsMore(t *testing.T) {
	for _, overtakeAt := range []string{"a.pdf", "manifest.json"} {
		w := newWorld(t)
		id := w.send("a.pdf")
		require.NoError(t, w.FailCertificate(id))
		require.NoError(t, w.SignAll(id))
		e := w.completion(id)
		want := w.elsewhere()
		require.NoError(t, want.archive().Dispatch(t.Context(), e))

		// The slow process has no hash.
		var once sync.Once
		slow := w.hooked(func(name string) error {
			if name == id+"/"+overtakeAt {
				once.Do(func() { assert.NoError(t, w.archive().Dispatch(t.Context(), e)) })
			}
			return nil
		})
		_, err := slow.Save(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want.contents(), w.contents(), overtakeAt)
	}
}

func TestAnUnconfirmedDownloadNeverCoversAConfirmedFile(t *testing.T) {
	var duringDownload atomic.Pointer[func()]
	w := newWorld(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if isDownload(r) {
				if f := duringDownload.Swap(nil); f != nil {
					(*f)()
				}
			}
			next.ServeHTTP(rw, r)
		})
	}))
	id := w.send("a.pdf")
	require.NoError(t, w.FailCertificate(id))
	require.NoError(t, w.SignAll(id))
	e := w.completion(id)
	duringDownload.Store(new(func() {
		defer w.CorruptNextDownload()
		assert.NoError(t, w.archive().Dispatch(t.Context(), e))
	}))

	_, err := w.archive().Save(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, e.Documents[0].SignedSHA256, w.contents()[id+"/a.pdf"])
	assert.Equal(t, archive.EvidenceHash, w.manifest(id).Files[0].ConfirmedBy)
}

func TestConcurrentCallsAndProcesses(t *testing.T) {
	want := newWorld(t)
	id := want.complete("a.pdf", "A.pdf", "b.pdf")
	e := want.completion(id)

	one := want.archive()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { assert.NoError(t, one.Dispatch(t.Context(), e)) })
	}
	calls.Wait()
	assert.Equal(t, 5, want.Calls()["download"])

	for range 10 {
		w := want.elsewhere()
		for range 2 {
			calls.Go(func() { assert.NoError(t, w.archive().Dispatch(t.Context(), e)) })
			calls.Go(func() { assert.NoError(t, w.sync().Err()) })
		}
		calls.Wait()
		assert.Equal(t, want.contents(), w.contents())
	}
}

const childDirVariable = "ARCHIVE_TEST_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		c, err := client.New()
		if err == nil {
			_, err = archive.New(c, archive.Dir(dir)).Sync(context.Background())
		}
		if err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

func TestKillingARealProcess(t *testing.T) {
	var requestsLeft atomic.Int32
	due := make(chan struct{}, 1)
	w := newWorld(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(rw, r)
			if requestsLeft.Add(-1) == 0 {
				due <- struct{}{}
			}
		})
	}))
	for range 60 {
		w.complete("a.pdf", "b.pdf")
	}
	want := w.elsewhere()
	want.sync()

	random := rand.New(rand.NewPCG(1, 2))
	for range 6 {
		requestsLeft.Store(10 + random.Int32N(50))
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), childDirVariable+"="+w.dir, "BBSIGN_BASE_URL="+w.URL, "BBSIGN_TOKEN_URL="+w.TokenURL,
			"BBSIGN_CLIENT_ID="+w.ClientID, "BBSIGN_CLIENT_SECRET="+w.ClientSecret)
		require.NoError(t, child.Start())
		ended := make(chan error)
		go func() { ended <- child.Wait() }()
		select {
		case <-due:
			_ = child.Process.Kill() // unless it has just finished
			t.Log("the child ended with", <-ended)
		case err := <-ended:
			require.NoError(t, err)
		}
		assert.Subset(t, want.contents(), w.contents(), "every file is whole")
	}
	requestsLeft.Store(-1)

	// What the kills left behind goes once it is old.
	temp := filepath.Join(w.dir, ".state", "tmp")
	leftovers, err := filepath.Glob(filepath.Join(temp, "*"))
	require.NoError(t, err)
	for _, name := range leftovers {
		require.NoError(t, os.Chtimes(name, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	require.NoError(t, w.sync().Err())
	assert.Equal(t, want.contents(), w.contents())
	require.NoError(t, w.archive().Track(t.Context(), w.send()))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
