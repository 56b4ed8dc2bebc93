package client_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

var (
	signedPDF = "%PDF-1.7 " + strings.Repeat("0123456789", 499) + "...\n%%EOF\n"
	otherPDF  = strings.Replace(signedPDF, "7", "4", 1)
)

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (f *fake) document(path string) client.Document {
	return client.Document{ID: someID, SignedURL: f.url + path}
}

func serveFile(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"`+hashOf(content)+`"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

// dated serves a file that has a date and no ETag.
func dated(content string, year int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Date(2025+year, 1, 1, 0, 0, 0, 0, time.UTC), strings.NewReader(content))
	}
}

// cutAfter breaks the connection once next has written n bytes of the body.
func cutAfter(n int, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(&cutWriter{w, n}, r) }
}

type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	if w.left -= n; n < len(p) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// unframed sends a body that only the end of its connection delimits.
func unframed(body string) http.HandlerFunc {
	return answer(200, body, "Transfer-Encoding", "identity")
}

func relist(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `[{"id":%q,"filename":"a.pdf","original":{"availability":"AVAILABLE","restorable":false,"deletesAt":"2027-11-04T00:00:00Z"},"signedUrl":"http://%s/fresh"}]`, someID, r.Host)
}

func TestDownloadsComeThroughFaultsWhole(t *testing.T) {
	file, ignoresRange := serveFile(signedPDF), answer(200, signedPDF)
	expired := answer(403, "<Error><Code>AccessDenied</Code></Error>")
	resumesAt100 := func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "bytes=100-", r.Header.Get("Range"))
		assert.Empty(t, r.Header.Get("Authorization"))
		assert.Empty(t, r.Header.Get("Referer"))
		file(w, r)
	}
	for name, storage := range map[string]http.HandlerFunc{
		"cut":                     inTurn(cutAfter(100, file), resumesAt100),
		"cut again and again":     cutAfter(100, file),
		"cut, then Range ignored": inTurn(cutAfter(100, file), ignoresRange),
		"cut, then expired":       inTurn(cutAfter(100, file), expired, relist, resumesAt100),
		"cut, then redirected":    inTurn(cutAfter(100, file), answer(307, "", "Location", "/moved"), resumesAt100),
		"cut with no length":      inTurn(unframed(signedPDF[:100]), resumesAt100),
		"whole with no length":    inTurn(unframed(signedPDF), file),
		"no length and no Range":  unframed(signedPDF),
		"expired":                 inTurn(expired, relist, file),
		"busy, then silent":       inTurn(answer(503, ""), hang, file),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFake(t, storage)
				var got bytes.Buffer
				download, err := f.DownloadSigned(t.Context(), someID, f.document("/file?s=1"), &got)
				require.NoError(t, err)
				assert.Equal(t, signedPDF, got.String())
				assert.Equal(t, client.Download{Size: int64(len(signedPDF)), SHA256: hashOf(signedPDF)}, download)
			})
		})
	}
}

func TestWhatIsNeverASuccessfulDownload(t *testing.T) {
	half := cutAfter(100, serveFile(signedPDF))
	whole := fmt.Sprintf("/%d", len(signedPDF))
	for want, storage := range map[string]http.HandlerFunc{
		"unexpected EOF":            inTurn(half, cutAfter(0, serveFile(signedPDF))),
		"it changed in storage":     inTurn(half, serveFile(otherPDF)),
		"changed in storage":        inTurn(half, answer(206, otherPDF[100:], "ETag", `"new"`, "Content-Range", "bytes 100-5008"+whole)),
		"changed in storage during": inTurn(cutAfter(100, dated(signedPDF, 1)), dated(otherPDF, 2)),
		"now shorter":               inTurn(cutAfter(100, dated(signedPDF, 1)), dated(signedPDF[:50], 1)),
		"is now shorter":            inTurn(half, serveFile(signedPDF[:50])),
		`Content-Encoding "gzip"`:   answer(200, "\x1f\x8b"+signedPDF, "Content-Encoding", "gzip"),
		"ended early":               unframed(signedPDF[:100]),
		"did not resume":            inTurn(half, answer(206, signedPDF[50:], "Content-Range", "bytes 50-5008"+whole)),
		"an error page":             answer(200, "<html>Log in first</html>"),
		"other than the file":       answer(200, ""),
		"storage answered 500":      answer(500, signedPDF),
	} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFake(t, storage)
				var got bytes.Buffer
				_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), &got)
				require.ErrorContains(t, err, want)
				assert.True(t, strings.HasPrefix(signedPDF, got.String()), "no foreign byte is written")
			})
		})
	}
}

func TestHashesAreChecked(t *testing.T) {
	f := newTCPFake(t, serveFile(signedPDF))
	for hash, want := range map[string]error{
		"": nil,
		strings.ToUpper(hashOf(signedPDF)) + "\n": nil,
		hashOf(otherPDF): client.ErrHashMismatch,
		"abc":            client.ErrInvalidArgument,
	} {
		_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), io.Discard, hash)
		require.ErrorIs(t, err, want)
		_, err = f.DownloadOriginal(t.Context(), someID, client.Document{DownloadURL: f.url, OriginalSHA256: hash}, io.Discard)
		require.ErrorIs(t, err, want)
	}
}

func TestACutWithNoLengthIsResumedUntilTheHashMatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, inTurn(unframed(signedPDF[:100]), unframed(signedPDF)))
		_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), io.Discard, hashOf(signedPDF))
		require.NoError(t, err)
		assert.EqualValues(t, 2, f.calls.Load())
	})
}

func TestEvidenceComesFromOnePairOfLinks(t *testing.T) {
	const trail = `{"events":[]}`
	links := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"downloadUrl":"http://%[1]s/c","sha256":%[2]q,"auditTrailUrl":"http://%[1]s/a","auditTrailSha256":%[3]q,"urlExpiresAt":"2026-11-03T09:20:00Z"}`, r.Host, hashOf(signedPDF), hashOf(trail))
	}
	var certificate, audit bytes.Buffer
	got, err := newTCPFake(t, inTurn(links, serveFile(signedPDF), serveFile(trail))).DownloadEvidence(t.Context(), someID, &certificate, &audit)
	require.NoError(t, err)
	assert.Equal(t, signedPDF+trail, certificate.String()+audit.String())
	assert.Equal(t, hashOf(trail), got.AuditTrail.SHA256)

	audit.Reset()
	f := newTCPFake(t, inTurn(links, serveFile("{}")))
	_, err = f.DownloadEvidence(t.Context(), someID, nil, &audit)
	require.ErrorIs(t, err, client.ErrHashMismatch)
	assert.EqualValues(t, 1+3, f.calls.Load())
	_, err = newTCPFake(t, inTurn(links, serveFile("{}"), serveFile(trail))).DownloadEvidence(t.Context(), someID, nil, &audit)
	require.NoError(t, err)
	assert.Equal(t, hashOf(trail), hashOf(audit.String()), "no damaged download is written")

	_, err = newTCPFake(t, inTurn(links, serveFile(strings.Repeat("0", client.MaxFileBytes+1)))).DownloadEvidence(t.Context(), someID, nil, &audit)
	require.ErrorContains(t, err, "50 MiB at most")

	f = newTCPFake(t, inTurn(links, answer(403, "")))
	_, err = f.DownloadEvidence(t.Context(), someID, &certificate, &audit)
	require.ErrorContains(t, err, "file storage answered 403")
	assert.EqualValues(t, 2, f.calls.Load(), "links that are new are not asked for again")
	f = newTCPFake(t, inTurn(links, cutAfter(100, serveFile(signedPDF)), answer(403, "")))
	_, err = f.DownloadEvidence(t.Context(), someID, io.Discard, nil)
	require.ErrorContains(t, err, "file storage answered 403")
	assert.EqualValues(t, 3, f.calls.Load(), "not even to resume")

	got, _ = newTCPFake(t, answer(403, "<html>")).DownloadEvidence(t.Context(), someID, io.Discard, nil)
	assert.True(t, got.Audited, "a proxy may have replaced bb-sign's answer")
	got, _ = newTCPFake(t, refuse(409, client.ErrorCodeEvidenceNotAvailable)).DownloadEvidence(t.Context(), someID, io.Discard, nil)
	assert.False(t, got.Audited)
}

func TestWithNoLinkTheErrorSaysWhy(t *testing.T) {
	f := newTCPFake(t, success)
	original := client.DocumentFile{Availability: client.AvailabilityAvailable}
	for file, want := range map[*client.DocumentFile]error{
		nil: client.ErrNotReady,
		{Availability: client.AvailabilityArchived}:          client.ErrArchived,
		{Availability: client.AvailabilityRestoreInProgress}: client.ErrArchived,
		{Availability: client.AvailabilityDeleted}:           client.ErrDeleted,
		{Availability: client.AvailabilityAvailable}:         client.ErrNotPermitted,
	} {
		_, err := f.DownloadSigned(t.Context(), someID, client.Document{ID: someID, Original: original, Signed: file}, io.Discard)
		require.ErrorIs(t, err, want)
	}
	sealing := client.Document{DownloadURL: f.url, Signed: &client.DocumentFile{Availability: client.AvailabilityAvailable}}
	_, err := f.DownloadSigned(t.Context(), someID, sealing, io.Discard)
	require.ErrorIs(t, err, client.ErrNotReady)
	assert.Zero(t, f.calls.Load())
}

func TestADocumentFromAnEventIsLookedUp(t *testing.T) {
	f := newTCPFake(t, inTurn(relist, serveFile(signedPDF)))
	_, err := f.DownloadSigned(t.Context(), someID, client.Document{ID: someID, Filename: "a.pdf"}, io.Discard)
	require.NoError(t, err)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestTheDestination(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, serveFile(signedPDF+strings.Repeat(" ", 200<<10)))
		_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), writerFunc(func(p []byte) (int, error) {
			time.Sleep(time.Hour)
			return len(p), nil
		}))
		require.NoError(t, err, "a slow one is not a stalled server")

		full := errors.New("disk full")
		_, err = f.DownloadSigned(t.Context(), someID, f.document("/file"), writerFunc(func([]byte) (int, error) { return 0, full }))
		require.ErrorIs(t, err, full)
		assert.EqualValues(t, 2, f.calls.Load(), "neither is retried")
	})
}

func BenchmarkDownload50MB(b *testing.B) {
	pdf := append([]byte("%PDF-"), make([]byte, client.MaxFileBytes-5)...)
	f := newTCPFake(b, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(pdf))
	})
	b.SetBytes(int64(len(pdf)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := f.DownloadSigned(b.Context(), someID, f.document("/file"), io.Discard)
		require.NoError(b, err)
	}
}
