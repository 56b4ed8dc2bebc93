package archive_test

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestAReissuedCertificateIsFetched(t *testing.T) {
	w := newWorld(t)
	reissued, never := w.completeWithoutEvidence(), w.completeWithoutEvidence()
	w.sync()
	w.Advance(20 * day)
	require.NoError(t, w.ReissueCertificate(reissued))
	assert.Equal(t, 2, w.sync().Files)
	assert.True(t, w.manifest(reissued).Complete())

	w.Advance(20 * day)
	require.ErrorContains(t, w.sync().Err(), never)
	assert.Equal(t, archive.Report{Rehashed: 2, Unconfirmed: 1}, w.sync(), "once no reissue is possible, it is final")
}

func TestFailuresDoNotFillTheAuditTrail(t *testing.T) {
	for _, tc := range []struct {
		fault string
		// full says which files the disk has no room for. If it is nil, storage answers 403.
		full            func(name string) bool
		lateCertificate bool
		want            int
	}{
		{fault: "a full disk", full: func(string) bool { return true }},
		{fault: "a disk with room for small files", full: func(name string) bool { return strings.HasSuffix(name, ".pdf") }, want: 1},
		{fault: "storage answers 403", want: 1},
		{fault: "storage answers 403 once the PDFs are stored", lateCertificate: true, want: 1},
	} {
		t.Run(tc.fault, func(t *testing.T) {
			var down, full atomic.Bool
			w := newWorld(t, storageOutage(&down))
			id := w.send()
			require.NoError(t, w.DelayCertificate(id, time.Hour))
			require.NoError(t, w.SignAll(id))
			if tc.lateCertificate {
				w.sync()
			}
			w.Advance(time.Hour)

			down.Store(tc.full == nil)
			full.Store(tc.full != nil)
			for range 24 {
				report, err := w.hooked(func(name string) error {
					if full.Load() && tc.full(name) {
						return syscall.ENOSPC
					}
					return nil
				}).Sync(t.Context())
				require.NotEmpty(t, report.Problems, err)
			}
			assert.Equal(t, tc.want, w.evidenceRequests(id))

			down.Store(false)
			require.NoError(t, w.sync().Err(), "the first Sync after the fault finishes the envelope")
			assert.Empty(t, w.check())
		})
	}
}

func TestEvidenceThatAloneFailsIsAskedForThreeTimesADay(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	store := hookedStore{archive.Dir(w.dir), func(name string) error {
		if strings.HasSuffix(name, archive.CertificateName) {
			return syscall.ENOSPC
		}
		return nil
	}}
	a := archive.New(w.Client(), store, quiet, archive.WithClock(w.Now))
	for hour := 1; hour <= 48; hour++ {
		_, err := a.Sync(t.Context())
		require.NoError(t, err)
		if w.Advance(time.Hour + time.Second); hour%24 == 0 {
			assert.Equal(t, 3*hour/24, w.evidenceRequests(id))
			assert.Equal(t, []archive.Reason{archive.ReasonPostponed}, w.gaps(id))
		}
	}

	m, err := w.archive(archive.WithClock(func() time.Time { return w.Now().Add(-12 * time.Hour) })).Save(t.Context(), id)
	require.NoError(t, err)
	assert.True(t, m.Complete(), "Save does not wait")
}

func TestPassingFaultsDoNotCostADay(t *testing.T) {
	isTrail := func(name string) bool { return strings.HasSuffix(name, archive.AuditTrailName) }
	for _, tc := range []struct {
		fault string
		// try makes a Sync in which the audit trail is not stored.
		try   func(w *world, now archive.Option)
		lines int
	}{
		{"the process is stopped", func(w *world, now archive.Option) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			_, _ = w.hooked(func(name string) error {
				if isTrail(name) {
					stop()
				}
				return ctx.Err()
			}, now).Sync(ctx)
		}, 6},
		{"the store goes down", func(w *world, now archive.Option) {
			var down atomic.Bool
			_, _ = w.hooked(func(name string) error {
				if down.CompareAndSwap(false, isTrail(name)); down.Load() {
					return syscall.ECONNREFUSED
				}
				return nil
			}, now).Sync(t.Context())
		}, 6},
		{"the store refuses the file for half a minute", func(w *world, now archive.Option) {
			_, _ = w.hooked(func(name string) error {
				if isTrail(name) {
					return syscall.EIO
				}
				return nil
			}, now).Sync(t.Context())
		}, 3},
	} {
		t.Run(tc.fault, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			id, now := w.complete(), archive.WithClock(w.Now)
			for range 5 {
				tc.try(w, now)
				require.NoFileExists(t, filepath.Join(w.dir, id, archive.AuditTrailName))
				w.Advance(11 * time.Second)
			}
			w.Advance(time.Minute)
			require.NoError(t, w.sync(now).Err())
			assert.True(t, w.manifest(id).Complete())
			assert.Equal(t, tc.lines, w.evidenceRequests(id))
		})
	}
}

func TestADamagedDownloadAddsNoLine(t *testing.T) {
	w := newWorld(t)
	id := w.send()
	require.NoError(t, w.DelayCertificate(id, time.Hour))
	require.NoError(t, w.SignAll(id))
	w.sync()
	w.Advance(time.Hour)
	w.CorruptNextDownload()
	w.CorruptNextDownload()
	require.NoError(t, w.sync().Err())
	assert.True(t, w.manifest(id).Complete())
	assert.Equal(t, 1, w.evidenceRequests(id))
}

func TestAProcessThatKeepsDyingAsksTenTimesADay(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	for range 24 {
		ctx, stop := context.WithCancel(t.Context())
		_, _ = w.hooked(func(name string) error {
			if strings.HasSuffix(name, archive.CertificateName) {
				stop()
			}
			return ctx.Err()
		}, archive.WithClock(w.Now)).Sync(ctx)
		stop()
		w.Advance(time.Hour - time.Minute)
	}
	assert.Equal(t, 10, w.evidenceRequests(id))
}

func TestARefusedRequestIsNotCounted(t *testing.T) {
	w := newWorld(t)
	id, now := w.complete(), archive.WithClock(w.Now)
	for range 12 {
		w.FailNext("downloadEvidenceCertificate", client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeRateLimited})
		require.ErrorContains(t, w.sync(now).Err(), "429")
		w.Advance(time.Minute)
	}
	require.NoError(t, w.sync(now).Err())
	assert.Equal(t, 1, w.evidenceRequests(id))
}
