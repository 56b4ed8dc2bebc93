package client_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// complete signs a sample, after any fault is set, and returns the event of that.
func complete(t testing.TB, sample bbsigntest.Sample, fault func(srv *bbsigntest.Server, id string) error) (*bbsigntest.Server, *events.EnvelopeCompleted) {
	t.Helper()
	srv := bbsigntest.NewServer()
	t.Cleanup(srv.Close)
	completed := make(chan *events.EnvelopeCompleted, 1)
	h, err := webhooks.NewHandler(clientSecret, webhooks.Callbacks{EnvelopeCompleted: func(_ context.Context, e *events.EnvelopeCompleted) error {
		completed <- e
		return nil
	}})
	require.NoError(t, err)
	receiver := httptest.NewServer(h)
	defer receiver.Close()
	srv.Subscribe(receiver.URL, bbsigntest.WithSecret(clientSecret))
	id, err := srv.Seed(sample)
	require.NoError(t, err)
	if fault != nil {
		require.NoError(t, fault(srv, id))
	}
	require.NoError(t, srv.SignAll(id))
	srv.Advance(2*time.Hour + time.Minute)
	require.Len(t, completed, 1)
	return srv, <-completed
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestSaveWritesEachDocumentWholeAndOnce(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{Files: []bbsigntest.File{{Name: "a.pdf"}, {Name: "A.pdf"}, {Name: "../out.pdf"}}}, nil)
	docs, err := srv.Client().SignedDocuments(t.Context(), e)
	require.NoError(t, err)
	require.Len(t, docs, 3)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		assert.NotContains(t, fmt.Sprintf(verb, docs), "http")
	}

	dir := filepath.Join(t.TempDir(), "signed")
	srv.CorruptNextDownload()
	_, err = docs[0].Save(t.Context(), dir)
	require.ErrorIs(t, err, client.ErrHashMismatch)
	require.ErrorContains(t, err, `client: Save: document "`+docs[0].ID+`": the file does not have`)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)

	srv.ResetCalls()
	for range 2 {
		for i, name := range []string{"a.pdf", "A (2).pdf", "_out.pdf"} {
			path, err := docs[i].Save(t.Context(), dir)
			require.NoError(t, err)
			assert.Equal(t, filepath.Join(dir, e.Envelope.ID, name), path)
			assert.Equal(t, e.Documents[i].SignedSHA256, hashOf(contentOf(t, path)))
		}
	}

	mine := filepath.Join(dir, e.Envelope.ID, "a.pdf")
	require.NoError(t, os.WriteFile(mine, []byte("mine"), 0o600))
	_, err = docs[0].Save(t.Context(), dir)
	require.ErrorIs(t, err, os.ErrExist)
	require.ErrorContains(t, err, "does not have bb-sign's hash")
	assert.Equal(t, "mine", contentOf(t, mine))

	assert.Equal(t, map[string]int{"download": 3}, srv.Calls(), "a file that is there needs no request")

	docs[0].Filename, docs[1].Filename = "../a.pdf", "."
	for _, doc := range []client.SignedDocument{docs[0], docs[1], {}} {
		_, err = doc.Save(t.Context(), dir)
		require.ErrorIs(t, err, client.ErrInvalidArgument)
	}
}

func TestAPreparingCompletionIsSavedOnceItsCopiesExist(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{}, func(srv *bbsigntest.Server, id string) error { return srv.DelaySignedCopies(id, 3*time.Hour) })
	require.Equal(t, events.SignedDocumentsStatusPreparing, e.SignedDocumentsStatus)
	c := srv.Client()
	_, err := c.SignedDocuments(t.Context(), e)
	require.ErrorIs(t, err, client.ErrNotReady)

	srv.Advance(time.Hour)
	docs, err := c.SignedDocuments(t.Context(), e)
	require.NoError(t, err)
	require.Empty(t, docs[0].SHA256)
	srv.CorruptNextDownload()
	path, err := docs[0].Save(t.Context(), t.TempDir())
	require.NoError(t, err)
	verdict, err := c.VerifyDocumentFile(t.Context(), strings.NewReader(contentOf(t, path)))
	require.NoError(t, err)
	assert.True(t, verdict.Match)

	var pdf bytes.Buffer
	srv.CorruptNextDownload()
	got, err := docs[0].Download(t.Context(), &pdf)
	require.NoError(t, err)
	assert.Equal(t, contentOf(t, path), pdf.String())
	assert.Equal(t, verdict.SHA256, got.SHA256)
}

func TestAFailedSealingIsLoggedAndDoesNotFailForEver(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{}, (*bbsigntest.Server).FailSealing)
	var log bytes.Buffer
	docs, err := srv.Client(client.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).SignedDocuments(t.Context(), e)
	require.NoError(t, err)
	assert.Empty(t, docs)
	assert.Regexp(t, "ERROR.*could not seal.*"+e.Envelope.ID, log.String())
}

func TestSignedDocumentsNeverPassesOverADocument(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{}, nil)
	docs, err := srv.Client(client.WithCredentials(srv.Credentials(bbsigntest.Viewer))).SignedDocuments(t.Context(), e)
	require.NoError(t, err)
	_, err = docs[0].Download(t.Context(), io.Discard)
	require.ErrorIs(t, err, client.ErrNotPermitted)

	for _, api := range []http.HandlerFunc{answer(200, "[]"), relist} {
		_, err = newTCPFake(t, api).SignedDocuments(t.Context(), e)
		require.ErrorContains(t, err, "does not list all")
	}
}

func TestAnUnsealedPDFWithNoHashNeedsTwoDownloadsThatAgree(t *testing.T) {
	e := &events.EnvelopeCompleted{Envelope: events.WebhookEventEnvelope{ID: someID}}
	save := func(f *fake) (string, error) {
		docs, err := f.SignedDocuments(t.Context(), e)
		require.NoError(t, err)
		return docs[0].Save(t.Context(), t.TempDir())
	}
	f := newTCPFake(t, inTurn(relist, serveFile(otherPDF), serveFile(signedPDF)))
	path, err := save(f)
	require.NoError(t, err)
	assert.Equal(t, signedPDF, contentOf(t, path))
	assert.Regexp(t, "WARN.*two downloads agree.*has no seal", f.log.String())

	assert.NotContains(t, f.log.String(), "cut short")

	f = newTCPFake(t, inTurn(relist, serveFile(signedPDF[:2000])))
	_, err = save(f)
	require.NoError(t, err)
	assert.Contains(t, f.log.String(), "may be cut short")

	_, err = save(newTCPFake(t, inTurn(relist, serveFile(otherPDF), serveFile(signedPDF), serveFile(signedPDF+"\n"))))
	require.ErrorIs(t, err, client.ErrHashMismatch)
}

func BenchmarkSave(b *testing.B) {
	for _, size := range []int{100 << 10, 45 << 20} {
		srv, e := complete(b, bbsigntest.Sample{Files: []bbsigntest.File{{Name: "a.pdf", Content: append(bbsigntest.PDF("a"), make([]byte, size)...)}}}, nil)
		docs, err := srv.Client().SignedDocuments(b.Context(), e)
		require.NoError(b, err)
		for by, hash := range map[string]string{"hash": docs[0].SHA256, "seal": ""} {
			b.Run(fmt.Sprintf("%dKB/%s", size>>10, by), func(b *testing.B) {
				docs[0].SHA256 = hash
				dir := b.TempDir()
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					path, err := docs[0].Save(b.Context(), dir)
					require.NoError(b, err)
					require.NoError(b, os.Remove(path))
				}
			})
		}
	}
}

func TestADocumentThatTheEventLacksComesLastWithNoHash(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{Files: []bbsigntest.File{{Name: "a.pdf"}, {Name: "b.pdf"}}}, nil)
	e.Documents = e.Documents[1:]
	docs, err := srv.Client().SignedDocuments(t.Context(), e)
	require.NoError(t, err)
	require.Len(t, docs, 2)
	assert.Equal(t, []string{"b.pdf", e.Documents[0].SignedSHA256, "a.pdf", ""}, []string{docs[0].Filename, docs[0].SHA256, docs[1].Filename, docs[1].SHA256})
}

func TestWhatIsNoHashDoesNotCostTheDocument(t *testing.T) {
	srv, e := complete(t, bbsigntest.Sample{}, nil)
	hash := e.Documents[0].SignedSHA256
	for given, want := range map[string]string{"n/a": "", "sha256:" + hash: "", strings.ToUpper(hash) + "\n": hash} {
		e.Documents[0].SignedSHA256 = given
		docs, err := srv.Client().SignedDocuments(t.Context(), e)
		require.NoError(t, err)
		assert.Equal(t, want, docs[0].SHA256)
		path, err := docs[0].Save(t.Context(), t.TempDir())
		require.NoError(t, err)
		assert.Equal(t, hash, hashOf(contentOf(t, path)))
	}
}
