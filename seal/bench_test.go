package seal_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// BenchmarkVerify gives Verify and its peers a turn at the same file, and reports how
// many times as fast it is as each, by their medians. pdfsig's time includes its start.
func BenchmarkVerify(b *testing.B) {
	for _, size := range []int{100_000, 5_000_000, 50_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			srv, dir := bbsigntest.NewServer(), b.TempDir()
			defer srv.Close()
			content := bbsigntest.PDF(strings.Repeat(rand.Text(), size/26))
			id, err := srv.Seed(bbsigntest.Sample{Files: []bbsigntest.File{{Name: "a.pdf", Content: content}}})
			require.NoError(b, err)
			require.NoError(b, srv.SignAll(id))
			_, err = archive.New(srv.Client(), archive.Dir(dir)).Sync(b.Context())
			require.NoError(b, err)
			file, err := os.Open(filepath.Join(dir, id, "a.pdf"))
			require.NoError(b, err)
			b.Cleanup(func() { _ = file.Close() })
			length, err := file.Seek(0, io.SeekEnd)
			require.NoError(b, err)

			turns := map[string]func() error{
				"Verify": func() error { _, err := seal.Verify(file, length, srv.SealCertificate()); return err },
				"SHA-256": func() error {
					_, err := io.Copy(sha256.New(), io.NewSectionReader(file, 0, length))
					return err
				},
			}
			if out, err := exec.Command("pdfsig", "-nocert", file.Name()).Output(); err == nil {
				require.Contains(b, string(out), "Signature is Valid")
				turns["pdfsig"] = func() error { return exec.Command("pdfsig", "-nocert", file.Name()).Run() }
			}
			times := map[string][]time.Duration{}
			for b.Loop() {
				for name, turn := range turns {
					start := time.Now()
					require.NoError(b, turn())
					times[name] = append(times[name], time.Since(start))
				}
			}
			median := func(name string) float64 { return float64(slices.Sorted(slices.Values(times[name]))[b.N/2]) }
			b.ReportMetric(median("Verify"), "ns/op")
			for name := range turns {
				if name != "Verify" {
					b.ReportMetric(median(name)/median("Verify"), "x-"+name)
				}
			}
		})
	}
}
