package features_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/sample"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// serve starts "bbsign serve", and returns once it answers at url.
func (d desk) serve(b *testing.B, archive string) (url string) {
	b.Helper()
	free := httptest.NewServer(nil)
	free.Close()
	url = free.URL + "/webhooks/bb-sign"
	sub := d.Subscribe(url, bbsigntest.WithSecret(secret))
	cmd := d.command(b, "serve", "--archive", archive, "--listen", free.Listener.Addr().String())
	require.NoError(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // the benchmark's context has killed it
	require.Eventually(b, func() bool { return sub.SendTest().StatusCode == http.StatusOK }, time.Minute, 10*time.Millisecond)
	return url
}

// The emulator delivers one event at a time, so this is the sum of the answers' delays.
func BenchmarkServe(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d, kept := newDesk(b), b.TempDir()
			d.serve(b, kept)
			for b.Loop() {
				last := d.completeMany(b, n)
				d.Settle()
				require.FileExists(b, filepath.Join(kept, last, "contract.pdf"))
			}
		})
	}
}

func BenchmarkOneDelivery(b *testing.B) {
	d := newDesk(b)
	url := d.serve(b, b.TempDir())
	timeIt(b, "trigger", func(b *testing.B) { d.run(b, "trigger", "signer.signed", "--to", url) })

	for _, documents := range []int{2, 2000} {
		body := sample.JSON(sample.New(uint64(time.Now().UnixNano())).Event(events.TypeEnvelopeCompleted, documents))
		file := filepath.Join(b.TempDir(), "body.json")
		require.NoError(b, os.WriteFile(file, body, 0o600))
		timeIt(b, fmt.Sprint("verify/", len(body)/1000, "KB"), func(b *testing.B) {
			d.run(b, "verify", "--signature", webhooks.Sign(body, time.Now(), secret), file)
		})
	}
}
