package archive_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

const latency = 20 * time.Millisecond

var threeDocuments = []string{"a.pdf", "b.pdf", "c.pdf"}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// BenchmarkSyncAgainstOneAfterAnother adds a delay to each call of the API and of the store.
// The peer stores the same files, but no manifest, and checks no seal. It does only 50
// envelopes, since it takes the same time for each.
func BenchmarkSyncAgainstOneAfterAnother(b *testing.B) {
	const peerEnvelopes = 50
	for _, size := range []struct {
		envelopes int
		documents []string
	}{{1000, threeDocuments}, {1000, nil}, {10_000, nil}} {
		documents := max(len(size.documents), 1)
		b.Run(fmt.Sprintf("%dx%d", size.envelopes, documents), func(b *testing.B) {
			w := filledWorld(b, size.envelopes, size.documents, intercepting(func(http.ResponseWriter, *http.Request) bool {
				time.Sleep(latency)
				return false
			}))
			// The emulator seals a file when it is first asked for, which is bb-sign's work and not ours.
			mustSync(b, archive.New(w.Client(), newMemoryStore(0), quiet, archive.WithConcurrency(128)))
			for b.Loop() {
				store := newMemoryStore(latency)
				ours := timed(func() {
					require.Equal(b, (documents+2)*size.envelopes, mustSync(b, archive.New(w.Client(), store, quiet)).Files)
				}) / time.Duration(size.envelopes)
				peer := timed(func() { storeOneAfterAnother(b, w.Client(), newMemoryStore(latency), peerEnvelopes) }) / peerEnvelopes
				b.ReportMetric(ours.Seconds()*1000, "ms/envelope")
				b.ReportMetric(float64(store.calls.Load())/float64(size.envelopes), "store-calls/envelope")
				b.ReportMetric(float64(peer)/float64(ours), "times-as-fast")
			}
		})
	}
}

func storeOneAfterAnother(b *testing.B, c *client.Client, store archive.Store, envelopes int32) {
	ctx := b.Context()
	page, err := c.ListEnvelopes(ctx, client.ListEnvelopesParams{Size: envelopes})
	require.NoError(b, err)
	require.Len(b, page.Content, int(envelopes))
	put := func(name string, content *bytes.Buffer) {
		require.NoError(b, store.Put(ctx, name, bytes.NewReader(content.Bytes())))
	}
	for _, e := range page.Content {
		documents, err := c.ListEnvelopeDocuments(ctx, e.ID)
		require.NoError(b, err)
		for _, doc := range documents {
			var signed bytes.Buffer
			_, err = c.DownloadSigned(ctx, e.ID, doc, &signed)
			require.NoError(b, err)
			put(e.ID+"/"+doc.ID, &signed)
		}
		var certificate, trail bytes.Buffer
		_, err = c.DownloadEvidence(ctx, e.ID, &certificate, &trail)
		require.NoError(b, err)
		put(e.ID+"/"+archive.CertificateName, &certificate)
		put(e.ID+"/"+archive.AuditTrailName, &trail)
	}
}

// BenchmarkScale works on a folder, with no delay.
func BenchmarkScale(b *testing.B) {
	for _, envelopes := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(envelopes), func(b *testing.B) {
			full := filledWorld(b, envelopes, nil)
			mustSync(b, archive.New(full.Client(), newMemoryStore(0), quiet)) // has the emulator seal its files
			for b.Loop() {
				w := full.elsewhere()
				report := func(unit string, work func()) { b.ReportMetric(timed(work).Seconds(), unit) }
				report("sync-s", func() { require.Equal(b, 3*envelopes, w.sync().Files) })
				report("again-s", func() { require.Zero(b, w.sync().Files) })
				report("check-s", func() { require.Empty(b, w.check()) })
				report("all-s", func() { require.Len(b, w.all(archive.Filter{}), envelopes) })
				report("export-s", func() { export(b, w.archive(), 3*envelopes) })
			}
		})
	}
}

func export(b *testing.B, a *archive.Archive, files int) {
	report, err := a.Export(b.Context(), io.Discard, archive.Filter{})
	require.NoError(b, err)
	require.Equal(b, files, report.Files)
}

// The allocations of Save include the emulator's, which runs in the same process.
func BenchmarkByFileSize(b *testing.B) {
	for _, megabytes := range []int{1, 49} {
		w := newWorld(b)
		id := w.completeSample(bbsigntest.Sample{Files: []bbsigntest.File{largePDF(megabytes)}})
		w.sync()
		b.Run(fmt.Sprint("Save/", megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m, err := w.elsewhere().archive().Save(b.Context(), id)
				require.NoError(b, err)
				require.Greater(b, m.Files[0].Size, int64(megabytes<<20))
			}
		})
		b.Run(fmt.Sprint("Export/", megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				export(b, w.archive(), 3)
			}
		})
	}
}
