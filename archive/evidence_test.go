package archive_test

import (
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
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
