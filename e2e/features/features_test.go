// Package features_test times each feature against the emulator, through the library and
// through the command, at a usual size and at ten times that.
package features_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

const secret = "the webhook's secret"

// A desk is an emulator, and the command set up to use it.
type desk struct {
	*bbsigntest.Server
	binary, home string
}

func newDesk(b *testing.B) desk {
	b.Helper()
	d := desk{bbsigntest.NewServer(), filepath.Join(b.TempDir(), "bbsign"), b.TempDir()}
	b.Cleanup(d.Close)
	out, err := exec.CommandContext(b.Context(), "go", "-C", "../../cmd/bbsign", "build", "-o", d.binary, ".").CombinedOutput()
	require.NoError(b, err, "%s", out)
	return d
}

func (d desk) command(b *testing.B, args ...string) *exec.Cmd {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), d.binary, args...)
	cmd.Env = append(os.Environ(), "HOME="+d.home, "USERPROFILE="+d.home, "BBSIGN_BASE_URL="+d.URL, "BBSIGN_TOKEN_URL="+d.TokenURL,
		"BBSIGN_CLIENT_ID="+d.ClientID, "BBSIGN_CLIENT_SECRET="+d.ClientSecret, "BBSIGN_WEBHOOK_SECRET="+secret)
	return cmd
}

func (d desk) run(b *testing.B, args ...string) {
	b.Helper()
	out, err := d.command(b, args...).CombinedOutput()
	require.NoError(b, err, "%s", out)
}

func (d desk) complete(b *testing.B, files ...bbsigntest.File) string {
	b.Helper()
	id, err := d.Seed(bbsigntest.Sample{Title: fmt.Sprint("Contract ", rand.Int()), Files: files})
	require.NoError(b, err)
	require.NoError(b, d.SignAll(id))
	return id
}

func (d desk) completeMany(b *testing.B, n int) (lastID string) {
	b.Helper()
	for range n {
		lastID = d.complete(b)
	}
	return lastID
}

func timeIt(b *testing.B, name string, work func(b *testing.B)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			work(b)
		}
	})
}

func BenchmarkEnvelopes(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d, kept := newDesk(b), b.TempDir()
			last := d.completeMany(b, n)
			d.run(b, "archive", "sync", kept)

			timeIt(b, "AllEnvelopes", func(b *testing.B) {
				count := 0
				for _, err := range d.Client().AllEnvelopes(b.Context(), client.ListEnvelopesParams{}) {
					require.NoError(b, err)
					count++
				}
				require.Equal(b, n, count)
			})
			timeIt(b, "list", func(b *testing.B) { d.run(b, "envelopes", "list", "--all") })
			timeIt(b, "sync", func(b *testing.B) { d.run(b, "archive", "sync", b.TempDir()) })
			timeIt(b, "sync_again", func(b *testing.B) { d.run(b, "archive", "sync", kept) })
			timeIt(b, "check", func(b *testing.B) { d.run(b, "archive", "check", kept) })
			timeIt(b, "archive_list", func(b *testing.B) { d.run(b, "archive", "list", kept) })
			timeIt(b, "export", func(b *testing.B) { d.run(b, "archive", "export", kept, filepath.Join(b.TempDir(), "all.zip")) })
			timeIt(b, "pending", func(b *testing.B) { d.run(b, "envelopes", "pending") })
			timeIt(b, "doctor", func(b *testing.B) { d.run(b, "doctor") })
			timeIt(b, "verify-pdf", func(b *testing.B) {
				d.run(b, "verify-pdf", "--archive", kept, filepath.Join(kept, last, "contract.pdf"))
			})
			timeIt(b, "repair", func(b *testing.B) {
				require.NoError(b, os.Remove(filepath.Join(kept, last, "contract.pdf")))
				d.run(b, "archive", "repair", kept)
			})
		})
	}
}

func BenchmarkFilesOf2MB(b *testing.B) {
	for _, n := range []int{3, 30} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d, folder := newDesk(b), b.TempDir()
			send := []string{"envelopes", "send", "--signer", "Ana Ruiz <ana@example.com>"}
			var files []bbsigntest.File
			for i := range n {
				file := bbsigntest.File{Name: fmt.Sprint(i, ".pdf"), Content: append(bbsigntest.PDF(fmt.Sprint(rand.Int())), make([]byte, 2<<20)...)}
				files, send = append(files, file), append(send, filepath.Join(folder, file.Name))
				require.NoError(b, os.WriteFile(send[len(send)-1], file.Content, 0o600))
			}
			id := d.complete(b, files...)

			timeIt(b, "send", func(b *testing.B) { d.run(b, send...) })
			timeIt(b, "download", func(b *testing.B) { d.run(b, "envelopes", "download", id, "--dir", b.TempDir()) })
		})
	}
}
