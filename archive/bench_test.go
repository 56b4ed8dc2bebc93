package archive_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func filledWorld(b *testing.B, envelopes int, opts ...bbsigntest.Option) *world {
	w := newWorld(b, opts...)
	w.sub.Remove()
	for range envelopes {
		w.complete("a.pdf", "b.pdf", "c.pdf")
	}
	return w
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// The peer does less than Sync: it fetches no evidence and syncs nothing to disk.
func BenchmarkSyncAgainstOneAfterAnother(b *testing.B) {
	w := filledWorld(b, 200, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			time.Sleep(20 * time.Millisecond)
			next.ServeHTTP(rw, r)
		})
	}))
	var ours, peer time.Duration
	for b.Loop() {
		ours += timed(func() { require.Equal(b, 1000, w.elsewhere().sync().Files) })
		peer += timed(func() { downloadOneAfterAnother(b, w.Client()) })
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "sync-s")
	b.ReportMetric(float64(peer)/float64(ours), "times-as-fast")
}

func downloadOneAfterAnother(b *testing.B, c *client.Client) {
	dir := b.TempDir()
	for e, err := range c.AllEnvelopes(b.Context(), client.ListEnvelopesParams{}) {
		require.NoError(b, err)
		docs, err := c.ListEnvelopeDocuments(b.Context(), e.ID)
		require.NoError(b, err)
		for _, doc := range docs {
			file, err := os.Create(filepath.Join(dir, doc.ID))
			require.NoError(b, err)
			_, err = c.DownloadSigned(b.Context(), e.ID, doc, file)
			require.NoError(b, err)
			require.NoError(b, file.Close())
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, envelopes := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(envelopes), func(b *testing.B) {
			full := filledWorld(b, envelopes)
			for b.Loop() {
				w := full.elsewhere()
				b.ReportMetric(timed(func() { require.Equal(b, 5*envelopes, w.sync().Files) }).Seconds(), "sync-s")
				b.ReportMetric(timed(func() { require.Zero(b, w.sync().Files) }).Seconds(), "again-s")
				b.ReportMetric(timed(func() { require.Empty(b, w.check()) }).Seconds(), "check-s")
			}
		})
	}
}

// The allocations include the emulator's, which runs in the same process.
func BenchmarkSaveByFileSize(b *testing.B) {
	for _, megabytes := range []int{1, 49} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			w := newWorld(b)
			pdf := append(bbsigntest.PDF("large"), make([]byte, megabytes<<20)...)
			id, err := w.Seed(bbsigntest.Sample{Files: []bbsigntest.File{{Name: "large.pdf", Content: pdf}}})
			require.NoError(b, err)
			require.NoError(b, w.SignAll(id))
			w.sync()
			b.ReportAllocs()
			for b.Loop() {
				m, err := w.elsewhere().archive().Save(b.Context(), id)
				require.NoError(b, err)
				require.Greater(b, m.Files[0].Size, int64(megabytes<<20))
			}
		})
	}
}
