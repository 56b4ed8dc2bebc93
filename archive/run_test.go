package archive_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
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
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// A running archive has an hourly Run, whose reports a test takes one by one.
type running struct {
	*archive.Archive
	t       *testing.T
	results chan result
}

type result struct {
	archive.Report
	err error
}

func run(t *testing.T, c *client.Client, store archive.Store, opts ...archive.Option) running {
	r := running{t: t, results: make(chan result, 100)}
	r.Archive = archive.New(c, store, append([]archive.Option{quiet, archive.WithOnSync(func(report archive.Report, err error) {
		r.results <- result{report, err}
	})}, opts...)...)
	var ended sync.WaitGroup
	ended.Go(func() { assert.ErrorIs(t, r.Run(t.Context(), time.Hour), context.Canceled) })
	t.Cleanup(ended.Wait)
	return r
}

func (w *world) run(t *testing.T, opts ...archive.Option) running {
	return run(t, w.Client(client.WithMaxRetries(0)), archive.Dir(w.dir), opts...)
}

func (r running) next() result {
	r.t.Helper()
	select {
	case next := <-r.results:
		return next
	case <-time.After(time.Minute):
		r.t.Fatal("Run handed over no report")
		return result{}
	}
}

// untilClean returns the first report with nothing wrong.
func (r running) untilClean() result {
	for {
		if next := r.next(); errors.Join(next.err, next.Err()) == nil {
			return next
		}
	}
}

func TestRunRetriesAFailureWithinSeconds(t *testing.T) {
	for _, operation := range []string{"listEnvelopes", "getEvidenceCertificate", "download"} {
		t.Run(operation, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			id := w.complete()
			w.FailNext(operation, client.Error{StatusCode: http.StatusBadGateway})
			if operation == "listEnvelopes" { // Ready lists too
				w.FailNext(operation, client.Error{StatusCode: http.StatusBadGateway})
			}
			r := w.run(t)
			first := r.next()
			require.ErrorContains(t, errors.Join(first.err, first.Err()), "502")
			second := r.next()
			require.NoError(t, errors.Join(second.err, second.Err()))
			assert.Equal(t, operation != "listEnvelopes", second.Retry)
			assert.True(t, w.manifest(id).Complete())
		})
	}
}

func TestRunBacksOff(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	w := newWorld(t, storageOutage(&down))
	w.complete()
	started := time.Now()
	r := w.run(t)
	for range 3 {
		require.Error(t, r.next().Err())
	}
	assert.GreaterOrEqual(t, time.Since(started), 3*time.Second)
	require.ErrorContains(t, r.Run(t.Context(), 0), "interval")
}

func TestWhileRunIsActiveAnOutageOfStorageFailsNoEvent(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	w := newWorld(t, storageOutage(&down))
	var app ledger
	r := w.run(t, app.option())
	r.next()

	down.Store(true)
	id := w.complete()
	require.Error(t, w.elsewhere().archive().Dispatch(t.Context(), w.completion(id)), "with no Run, bb-sign must retry")
	require.NoError(t, r.Dispatch(t.Context(), w.completion(id)))
	assert.False(t, w.manifest(id).Complete())

	down.Store(false)
	assert.Zero(t, r.untilClean().Missed)
	assert.True(t, w.manifest(id).Complete())
	assert.Equal(t, archive.EvidenceHash, w.manifest(id).Files[0].ConfirmedBy)
	assert.Len(t, app.statuses[id], 1)
}

func TestAnAcknowledgedEventOutlivesTheProcess(t *testing.T) {
	var down atomic.Bool
	w := newWorld(t, intercepting(func(rw http.ResponseWriter, _ *http.Request) bool {
		refused := down.Load()
		if refused {
			rw.WriteHeader(http.StatusBadGateway)
		}
		return refused
	}))
	t.Run("the first process", func(t *testing.T) {
		r := w.run(t)
		r.next()
		down.Store(true)
		require.NoError(t, r.Dispatch(t.Context(), w.completion(w.complete())))
	})
	down.Store(false)
	w.Advance(40 * day)
	assert.Equal(t, archive.Report{Envelopes: 1, Files: 3}, w.sync())
}

func TestStalledStorageDoesNotUseUpADelivery(t *testing.T) {
	t.Parallel()
	var stalled atomic.Bool
	stalled.Store(true)
	w := newWorld(t, intercepting(func(_ http.ResponseWriter, r *http.Request) bool {
		stall := isDownload(r) && stalled.Load()
		if stall {
			<-r.Context().Done()
		}
		return stall
	}))
	r := w.run(t)
	r.next()
	id := w.complete()
	e := w.completion(id)
	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
	defer cancel()
	require.NoError(t, r.Dispatch(ctx, e))
	require.NoError(t, ctx.Err())
	stalled.Store(false)
	r.untilClean()
	assert.True(t, w.manifest(id).Complete())
}

func TestAnEventThatTheStoreCannotRecordFailsEvenWithRun(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.WriteFile(w.dir, nil, 0o600))
	r := w.run(t)
	r.next()
	require.Error(t, r.Dispatch(t.Context(), w.completion(w.complete())))
}

func TestACallbackThatIgnoresItsContextIsAbandoned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range 4 {
		w.complete()
	}
	var calls atomic.Int32
	r := w.run(t, archive.WithConcurrency(1), archive.WithCallbackTimeout(time.Second), archive.WithOnClosed(func(context.Context, *client.Envelope) error {
		if calls.Add(1) == 1 {
			<-t.Context().Done()
		}
		return nil
	}))
	first := r.next()
	for first.Retry {
		first = r.next()
	}
	assert.Equal(t, 12, first.Files)
	require.ErrorIs(t, first.Err(), callback.ErrAbandoned)
	require.ErrorContains(t, first.Err(), "not called", "the files do not wait for each callback in turn")
	require.Eventually(t, func() bool { return calls.Load() == 5 }, time.Minute, 10*time.Millisecond)
}

type lockedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestReadyAndRunSayAtOnceWhatCannotWork(t *testing.T) {
	w := newWorld(t)
	w.send()
	readOnly := hookedStore{archive.Dir(w.dir), func(string) error { return os.ErrPermission }}
	for want, setup := range map[string]struct {
		c     *client.Client
		store archive.Store
	}{
		"cannot be written to": {w.Client(), readOnly},
		"auditor role":         {w.Client(client.WithCredentials(w.Credentials(bbsigntest.Viewer))), archive.Dir(w.dir)},
		"invalid_client":       {w.Client(client.WithCredentials("wrong", "wrong")), archive.Dir(w.dir)},
	} {
		var log lockedLog
		r := run(t, setup.c, setup.store, archive.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		require.ErrorContains(t, r.Ready(t.Context()), want)
		r.next()
		assert.Regexp(t, `^\S+ level=ERROR .*`+want, log.String())
	}
}

func TestReadyPassesWhileBBSignIsOnlyUnreachable(t *testing.T) {
	w := newWorld(t)
	w.send()
	auditor := w.Client(client.WithMaxRetries(0), client.WithCredentials(w.Credentials(bbsigntest.Auditor)))
	a := archive.New(auditor, archive.Dir(w.dir), quiet)
	require.NoError(t, a.Ready(t.Context()))
	w.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusBadGateway})
	require.NoError(t, a.Ready(t.Context()))
	_, err := a.Check(t.Context())
	require.ErrorContains(t, err, "no envelope", "Ready leaves nothing that passes for an archive")

	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, w.dir+"/none")
	}
	require.ErrorContains(t, a.Ready(t.Context()), "TMPDIR")
}
