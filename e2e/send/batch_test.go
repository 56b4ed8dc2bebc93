package send_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// distantServer adds 20 ms to each request.
func distantServer() *bbsigntest.Server {
	return bbsigntest.NewServer(bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(20 * time.Millisecond)
			next.ServeHTTP(w, r)
		})
	}))
}

func leasePDF(n int) []byte {
	return append(bbsigntest.PDF(fmt.Sprint("lease ", n)), bytes.Repeat([]byte("\n"), 50<<10)...)
}

// timePlainLoop uploads, creates and sends one contract after another, with no ledger.
func timePlainLoop(b *testing.B, rows int) time.Duration {
	srv := distantServer()
	defer srv.Close()
	c, start := srv.Client(), time.Now()
	for n := range rows {
		upload, err := c.UploadDocument(b.Context(), "lease.pdf", bytes.NewReader(leasePDF(n)))
		require.NoError(b, err)
		e, err := c.CreateEnvelope(b.Context(), client.CreateEnvelopeRequest{
			Title: "Lease", DocumentIDs: []string{upload.ID}, Signers: []client.CreateSignerSpec{{Name: "Ana Ruiz", Email: "ana@example.com"}},
		})
		require.NoError(b, err)
		_, err = c.SendEnvelope(b.Context(), e.ID)
		require.NoError(b, err)
	}
	return time.Since(start)
}

// timeBatch times the whole command, with a file of its own for each row.
func timeBatch(b *testing.B, binary string, rows int) time.Duration {
	srv, dir := distantServer(), b.TempDir()
	defer srv.Close()
	sheet := []byte("key,title,file,signer1_name,signer1_email\n")
	for n := range rows {
		sheet = fmt.Appendf(sheet, "%d,Lease,%[1]d.pdf,Ana Ruiz,ana@example.com\n", n)
		require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".pdf")), leasePDF(n), 0o600))
	}
	require.NoError(b, os.WriteFile(filepath.Join(dir, "sheet.csv"), sheet, 0o600))
	cmd := exec.CommandContext(b.Context(), binary, "envelopes", "send-batch", "sheet.csv", "--yes", "--ledger", "ledger")
	cmd.Dir, cmd.Env = dir, environment(srv)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(start)
	require.NoError(b, err, "%s", output)
	stats, err := srv.Client().GetEnvelopeStats(b.Context(), client.GetEnvelopeStatsParams{})
	require.NoError(b, err)
	require.EqualValues(b, rows, stats.Sent)
	return took
}

func BenchmarkSendBatch(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "bbsign")
	output, err := exec.CommandContext(b.Context(), "go", "-C", "../../cmd/bbsign", "build", "-o", binary, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)
	for b.Loop() {
		small, large, loop := timeBatch(b, binary, 500).Seconds(), timeBatch(b, binary, 5000).Seconds(), timePlainLoop(b, 500).Seconds()
		b.ReportMetric(small, "s/500-rows")
		b.ReportMetric(large, "s/5000-rows")
		b.ReportMetric(loop, "s/plain-loop")
		b.ReportMetric(loop/small, "x/plain-loop")
	}
	b.ReportMetric(0, "ns/op")
}
