package archive_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestCompletionStoresEverythingOnce(t *testing.T) {
	w := newWorld(t)
	id := w.complete("Contrato de Prestación.pdf")
	e := w.completion(id)
	for range 2 {
		require.NoError(t, w.archive().Dispatch(t.Context(), e))
	}
	assert.Equal(t, 3, w.Calls()["download"])
	assert.Equal(t, 1, w.Calls()["downloadEvidenceCertificate"])

	files := w.contents()
	assert.Len(t, files, 4)
	assert.Equal(t, e.Documents[0].SignedSHA256, files[id+"/Contrato de Prestación.pdf"])
	assert.Equal(t, e.EvidenceCertificate.SHA256, files[id+"/evidence-certificate.pdf"])
	assert.Equal(t, e.EvidenceCertificate.AuditTrailSHA256, files[id+"/audit-trail.json"])

	m := w.manifest(strings.ToUpper(id) + "\n")
	assert.True(t, m.Complete())
	assert.Len(t, m.Envelope.Signers, 2)
	assert.Equal(t, e.Documents[0].DocumentID, m.Files[0].DocumentID)
	assert.False(t, m.Files[0].Unconfirmed)

	file, err := w.archive().Open(t.Context(), id, archive.ManifestName)
	require.NoError(t, err)
	defer file.Close()
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "http")
	_, err = w.archive().Open(t.Context(), id, "../"+id+"/manifest.json")
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, filepath.Walk(w.dir, func(name string, info fs.FileInfo, err error) error {
		assert.True(t, info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows", "%s is not private", name)
		return err
	}))
}

func TestNamesNeitherCollideNorLeaveTheFolder(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf", "a.pdf", "A.pdf", "../x", `..\x`, "CON", "", strings.Repeat("ñ", 150), "manifest.json", "Evidence-Certificate.pdf")
	e := w.completion(id)
	require.NoError(t, w.archive().Dispatch(t.Context(), e))

	files := w.contents()
	assert.Len(t, files, 13)
	stored := map[string]archive.File{}
	for _, f := range w.manifest(id).Files {
		stored[f.DocumentID] = f
	}
	for _, d := range e.Documents {
		assert.Equal(t, d.SignedSHA256, files[id+"/"+stored[d.DocumentID].Name])
		assert.Equal(t, d.Filename, stored[d.DocumentID].OriginalName)
	}
}

func TestAMismatchIsAnErrorAndIsNotKept(t *testing.T) {
	w := newWorld(t)
	id := w.send("a.pdf")
	require.NoError(t, w.FailCertificate(id))
	require.NoError(t, w.SignAll(id))
	w.CorruptNextDownload()
	require.ErrorIs(t, w.archive().Dispatch(t.Context(), w.completion(id)), client.ErrHashMismatch)
	assert.NotContains(t, w.contents(), id+"/a.pdf")

	// The event need not come again: its hashes are kept for Sync.
	w.sync()
	assert.False(t, w.manifest(id).Files[0].Unconfirmed)
	assert.Equal(t, []archive.Reason{archive.ReasonCertificateFailed, archive.ReasonCertificateFailed}, w.gaps(id))
}

func TestALaterEventConfirmsAFileThatCameWithNoHash(t *testing.T) {
	w := newWorld(t)
	id := w.send("a.pdf")
	require.NoError(t, w.DelayCertificate(id, 5*time.Hour))
	require.NoError(t, w.DelaySignedCopies(id, 3*time.Hour))
	require.NoError(t, w.SignAll(id))
	w.Advance(2 * time.Hour)
	early := w.completion(id)
	require.ErrorIs(t, w.archive().Dispatch(t.Context(), early), client.ErrNotReady, "copies that are being prepared are retried")

	w.Advance(time.Hour)
	w.CorruptNextDownload()
	require.NoError(t, w.archive().Dispatch(t.Context(), early), "a pending certificate holds nothing back")
	assert.True(t, w.manifest(id).Files[0].Unconfirmed)
	assert.Equal(t, archive.EvidenceSeal, w.manifest(id).Files[0].ConfirmedBy)
	assert.Equal(t, []archive.Reason{archive.ReasonCertificatePending, archive.ReasonCertificatePending}, w.gaps(id))

	w.Advance(2 * time.Hour)
	w.ResetCalls()
	late, _ := w.event(id, events.TypeEnvelopeEvidenceIssued).(*events.EvidenceIssued)
	require.NoError(t, w.archive().Dispatch(t.Context(), late))
	assert.Equal(t, 2, w.Calls()["download"], "the corrupt download was never kept")
	assert.Equal(t, late.Documents[0].SignedSHA256, w.contents()[id+"/a.pdf"])
	assert.False(t, w.manifest(id).Files[0].Unconfirmed)

	reversed := w.elsewhere()
	require.NoError(t, reversed.archive().Dispatch(t.Context(), late))
	require.NoError(t, reversed.archive().Dispatch(t.Context(), early))
	assert.Equal(t, w.contents(), reversed.contents())
}

func TestAFileWithNoIntactSealIsKeptIfTwoDownloadsAgreeUntilABetterComes(t *testing.T) {
	var damaging atomic.Bool
	damaging.Store(true)
	w := newWorld(t, rewriting(func(r *http.Request, body string) string {
		if isDownload(r) && damaging.Load() {
			return strings.Replace(body, "document 0", "document ?", 1)
		}
		return body
	}))
	id := w.completeWithoutEvidence("a.pdf")
	assert.Equal(t, []string{"a.pdf: seal-not-intact"}, named(w.sync().Doubtful))
	file := w.manifest(id).Files[0]
	assert.Equal(t, 2, w.Calls()["download"])
	assert.Equal(t, archive.EvidenceTwoDownloads, file.ConfirmedBy)
	assert.Contains(t, file.Seal.Problem, "broken")
	assert.Len(t, w.checked().Doubtful, 1)

	told := w.elsewhere()
	told.sync()
	require.ErrorIs(t, told.archive().Dispatch(t.Context(), w.completion(id)), client.ErrHashMismatch, "bb-sign's hash outranks them")
	assert.Contains(t, told.check(), "a.pdf: hash-mismatch")

	w.Advance(40 * day)
	w.sync()
	damaging.Store(false)
	report := w.sync()
	assert.Equal(t, []string{"a.pdf: hash-mismatch"}, named(report.Repaired), "in its turn in the re-hash")
	assert.Empty(t, report.Doubtful)
	assert.Equal(t, archive.EvidenceSeal, w.manifest(id).Files[0].ConfirmedBy)
}

func TestAGoodFileIsNeverReplacedByAWorseOne(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf")
	w.sync()
	good := w.contents()[id+"/a.pdf"]

	wrong := w.completion(id)
	wrong.Documents[0].SignedSHA256 = strings.Repeat("0", 64)
	w.CorruptNextDownload()
	require.ErrorIs(t, w.archive().Dispatch(t.Context(), wrong), client.ErrHashMismatch)
	assert.Equal(t, good, w.contents()[id+"/a.pdf"])

	require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(id)))
	assert.Empty(t, w.check())
}

func TestAnArchivedFileIsRestored(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf")
	e := w.completion(id)
	w.Advance(100 * day)

	w.FailNext("restoreEnvelopeDocument", client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeRestoreLimitReached})
	for range 3 { // refused, requested, and then left to run
		require.NoError(t, w.archive().Dispatch(t.Context(), e))
		assert.Contains(t, w.gaps(id), archive.ReasonArchived)
	}
	assert.Equal(t, 2, w.Calls()["restoreEnvelopeDocument"])

	w.Advance(day)
	require.NoError(t, w.archive().Dispatch(t.Context(), w.event(id, events.TypeDocumentRestored)))
	assert.Equal(t, e.Documents[0].SignedSHA256, w.contents()[id+"/a.pdf"])
}

func TestWhatARetryCannotMendIsRecordedAndAcknowledged(t *testing.T) {
	t.Run("deleted", func(t *testing.T) {
		w := newWorld(t)
		id := w.complete("a.pdf")
		e := w.completion(id)
		w.Advance(400 * day)
		require.NoError(t, w.archive().Dispatch(t.Context(), e))
		assert.Contains(t, w.check(), "a.pdf: deleted")
		assert.Equal(t, archive.Report{Rehashed: 1, First: true}, w.sync(), "it is final, so only the re-hash looks at it")
	})
	t.Run("sealing failed", func(t *testing.T) {
		w := newWorld(t)
		id := w.send("a.pdf")
		require.NoError(t, w.FailSealing(id))
		require.NoError(t, w.SignAll(id))
		require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(id)))
		assert.Contains(t, w.check(), "a.pdf: seal-failed")
		w.Advance(400 * day)
		w.sync()
		assert.Contains(t, w.check(), "a.pdf: deleted")
	})
	t.Run("not permitted", func(t *testing.T) {
		w := newWorld(t)
		id := w.complete("a.pdf")
		viewer := archive.New(w.Client(client.WithCredentials(w.Credentials(bbsigntest.Viewer))), archive.Dir(w.dir), quiet)
		require.NoError(t, viewer.Dispatch(t.Context(), w.completion(id)))
		assert.Equal(t, []string{"a.pdf: not-permitted", "audit-trail.json: not-permitted", "evidence-certificate.pdf: not-permitted"}, w.check())
		w.sync()
		assert.Empty(t, w.check())
	})
	t.Run("not found", func(t *testing.T) {
		w := newWorld(t)
		e, _ := bbsigntest.NewEvent(events.TypeEnvelopeCompleted).(*events.EnvelopeCompleted)
		require.NoError(t, w.archive().Dispatch(t.Context(), e))
		require.ErrorIs(t, w.sync().Err(), client.ErrNotFound)
		require.NoError(t, w.archive().Forget(t.Context(), e.Envelope.ID))
		require.NoError(t, w.sync().Err())
	})
}

func TestWhatARetryCanMendIsAnError(t *testing.T) {
	for _, operation := range []string{"getEnvelope", "listEnvelopeDocuments", "getEvidenceCertificate", "downloadEvidenceCertificate", "download"} {
		w := newWorld(t)
		e := w.completion(w.complete())
		w.FailNext(operation, client.Error{StatusCode: http.StatusBadGateway})
		require.Error(t, w.archive().Dispatch(t.Context(), e), operation)
		require.NoError(t, w.archive().Dispatch(t.Context(), e))
		assert.Empty(t, w.check())
	}

	w := newWorld(t)
	require.NoError(t, os.WriteFile(w.dir, nil, 0o600))
	require.ErrorContains(t, w.archive().Dispatch(t.Context(), w.completion(w.complete())), w.dir)
}

func TestTheCertificateIsKeptWhenOnlyTheAuditTrailFails(t *testing.T) {
	var downloads atomic.Int32
	w := newWorld(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if isDownload(r) && downloads.Add(1) == 2 {
				rw.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(rw, r)
		})
	}))
	id := w.send()
	require.NoError(t, w.DelaySignedCopies(id, day))
	require.NoError(t, w.SignAll(id))
	require.Error(t, w.archive().Dispatch(t.Context(), w.completion(id)))
	assert.Equal(t, []string{"audit-trail.json: failed", "contract.pdf: preparing"}, w.check())
}

func TestEvidenceThatIsKnownToDifferIsNotAskedFor(t *testing.T) {
	w := newWorld(t)
	e := w.completion(w.complete())
	e.EvidenceCertificate.SHA256, e.EvidenceCertificate.AuditTrailSHA256 = strings.Repeat("0", 64), strings.Repeat("1", 64)
	require.ErrorIs(t, w.archive().Dispatch(t.Context(), e), client.ErrHashMismatch)
	assert.Zero(t, w.Calls()["downloadEvidenceCertificate"])
}

func TestABrokenPartOfACompletionCostsNoHash(t *testing.T) {
	want := newWorld(t)
	id := want.complete()
	for field, confirmed := range map[string]bool{"title": true, "filename": true, "signedSha256": false} {
		event, err := events.Parse([]byte(strings.Replace(string(want.completion(id).Raw), `"`+field+`":`, `"`+field+`":7,"was":`, 1)))
		if malformed, ok := errors.AsType[*events.Malformed](err); ok {
			event = malformed
		}
		w := want.elsewhere()
		require.NoError(t, w.archive().Dispatch(t.Context(), event), field)
		assert.True(t, w.manifest(id).Complete(), field)
		assert.Equal(t, confirmed, !w.manifest(id).Files[0].Unconfirmed, field)
	}
}

func TestAProxysRefusalIsWorthARetry(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		for _, suffix := range []string{"", "/documents", "/evidence-certificate"} {
			var path atomic.Value
			w := newWorld(t, intercepting(func(rw http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path != path.Load() {
					return false
				}
				rw.Header().Set("Content-Type", "text/html")
				rw.WriteHeader(status)
				fmt.Fprint(rw, "<html>Blocked</html>")
				return true
			}))
			id := w.complete()
			path.Store("/api/v1/envelopes/" + id + suffix)
			problem, _ := errors.AsType[archive.Problem](w.archive().Dispatch(t.Context(), w.completion(id)))
			assert.Equal(t, archive.ReasonFailed, problem.Reason, "%d for %q", status, suffix)
		}
	}
}

func TestEveryEventTypeHasItsPlace(t *testing.T) {
	for _, eventType := range events.Types() {
		assert.Contains(t, archive.ClosesAs, eventType, "say in dispatch.go what the archive does with it")
	}
}

func TestOtherEvents(t *testing.T) {
	w := newWorld(t)
	a := w.archive()
	require.NoError(t, a.Dispatch(t.Context(), &events.Unknown{}))
	require.NoError(t, a.Dispatch(t.Context(), &events.EnvelopeCompleted{Envelope: events.WebhookEventEnvelope{ID: "../test"}}))
	require.NoError(t, a.Dispatch(t.Context(), &events.Malformed{Meta: events.Meta{Type: events.TypeSignerViewed}}))
	require.Error(t, a.Dispatch(t.Context(), &events.Malformed{Meta: events.Meta{Type: events.TypeEnvelopeCompleted}}))
	assert.NoDirExists(t, w.dir)
	assert.Empty(t, w.Calls())
}
