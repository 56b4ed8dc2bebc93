package bbsigntest_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

func TestUploads(t *testing.T) {
	f := start(t)
	const name = `../Prestación "final".pdf`
	content := bbsigntest.PDF("Lease")
	upload := ok(f.c.UploadDocument(f.ctx, name, bytes.NewReader(content)))
	assert.Equal(t, name, upload.Filename)
	assert.Equal(t, hash(string(content)), upload.OriginalSHA256)

	f.refused(errOf(f.c.UploadDocument(f.ctx, "a.pdf", strings.NewReader("text"))), 400, client.ErrorCodeValidationFailed)
	huge := request(http.MethodPost, f.URL+"/api/v1/verify/file", bytes.NewReader(make([]byte, 50<<20+1)), "Content-Type", "application/pdf")
	assert.Contains(t, huge.body, "PAYLOAD_TOO_LARGE")

	f.Advance(day)
	f.refused(errOf(f.c.CreateEnvelope(f.ctx, placed(upload.ID))), 404, client.ErrorCodeNotFound)
}

func TestAPDFsHeaderNeedNotComeFirst(t *testing.T) {
	f := start(t)
	upload := func(prefix string) error {
		return errOf(f.c.UploadDocument(f.ctx, "a.pdf", strings.NewReader(prefix+string(bbsigntest.PDF("Lease")))))
	}
	require.NoError(t, upload("\ufeff"))
	require.NoError(t, upload("\r\n"))
	f.refused(upload(strings.Repeat(" ", 1024)), 400, client.ErrorCodeValidationFailed)
}

func TestUnattachedUploadsAreCapped(t *testing.T) {
	content := bbsigntest.PDF("Lease")
	limit := int64(2 * len(content))
	f := start(t, bbsigntest.WithUploadLimit(limit))
	requireFull := func() {
		refusal := f.refused(errOf(f.c.UploadDocument(f.ctx, "a.pdf", bytes.NewReader(content))), 429, client.ErrorCodeQuotaExceeded)
		assert.Equal(t, limit, refusal.Quota.Current)
	}
	first, _ := f.upload(), f.upload()
	requireFull()
	f.send(placed(first))
	f.upload()
	requireFull()
	f.Advance(day)
	f.upload()
	f.upload()
	requireFull()
}

func TestEachFileIsKeptUntilAMidnightOfItsOwn(t *testing.T) {
	f := start(t, bbsigntest.WithRetention(0, 90*day))
	f.Advance(f.Now().Truncate(day).Add(day + time.Hour).Sub(f.Now()))
	first, id := f.Now().Truncate(day), f.sent()
	require.NoError(t, f.DelayCertificate(id, 2*day))
	f.Advance(2 * day)
	doc := f.document(f.signed(id))
	assert.Equal(t, []time.Time{first.Add(91 * day), first.Add(93 * day)}, []time.Time{doc.Original.DeletesAt, doc.Signed.DeletesAt})

	for _, step := range []struct {
		day  time.Duration
		want string
	}{{90, "AVAILABLE AVAILABLE ISSUED"}, {91, "DELETED AVAILABLE ISSUED"}, {93, "DELETED DELETED ISSUED"}, {95, "DELETED DELETED EXPIRED"}} {
		f.Advance(first.Add(step.day * day).Sub(f.Now()))
		doc, certificate := f.document(id), ok(f.c.GetEvidenceCertificate(f.ctx, id))
		assert.Equal(t, step.want, fmt.Sprintf("%s %s %s", doc.Original.Availability, doc.Signed.Availability, certificate.Status))
	}
}

func TestEveryHashIsTrue(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	id := ok(f.Seed(bbsigntest.Sample{Files: []bbsigntest.File{{Name: "same.pdf"}, {Name: "same.pdf"}}}))
	assert.Empty(t, f.document(id).SignedURL)
	f.refused(errOf(f.c.GetEvidenceCertificate(f.ctx, id)), 409, client.ErrorCodeEnvelopeNotCompleted)
	f.signed(id)

	notice := received[*events.EnvelopeCompleted](e)[0]
	for i, doc := range ok(f.c.ListEnvelopeDocuments(f.ctx, id)) {
		assert.Equal(t, notice.Documents[i].OriginalSHA256, hash(get(doc.DownloadURL).body))
		assert.Equal(t, notice.Documents[i].SignedSHA256, hash(get(doc.SignedURL).body))
		assert.NotEqual(t, doc.OriginalSHA256, notice.Documents[i].SignedSHA256)
	}
	assert.NotEqual(t, notice.Documents[0].SignedSHA256, notice.Documents[1].SignedSHA256)

	links := ok(f.c.GetEvidenceLinks(f.ctx, id))
	trail := get(links.AuditTrailURL).body
	assert.Equal(t, notice.EvidenceCertificate.SHA256, hash(get(links.DownloadURL).body))
	assert.Equal(t, notice.EvidenceCertificate.AuditTrailSHA256, hash(trail))
	assert.Contains(t, trail, ok(f.c.GetEvidenceCertificate(f.ctx, id)).ChainHead.Hash)
	assert.Equal(t, []string{"EVIDENCE_DOWNLOADED"}, ok(f.AuditEvents(id))[notice.AuditChainHead.Seq:])
}

func TestStorageIsAnotherOriginWithPresignedLinks(t *testing.T) {
	f := start(t)
	id := f.completed()
	link, evidence := f.document(id).SignedURL, ok(f.c.GetEvidenceLinks(f.ctx, id)).DownloadURL
	assert.NotEqual(t, ok(url.Parse(f.URL)).Host, ok(url.Parse(link)).Host)
	assert.Equal(t, answer{206, get(link).body[10:], nil}, get(link, "Range", "bytes=10-"))
	assert.Equal(t, 400, get(link, "Authorization", "Bearer token").status)
	assert.Equal(t, 403, get(strings.Replace(link, "Expires=", "Expires=1", 1)).status)

	f.Advance(5 * time.Minute)
	assert.Equal(t, []int{200, 403}, []int{get(link).status, get(evidence).status})
	f.Advance(55 * time.Minute)
	assert.Contains(t, get(link).body, "<Message>Request has expired</Message>")
}

func (f *fixture) restore(id string, doc client.Document) (*client.RestoreResult, error) {
	return f.c.RestoreEnvelopeDocument(f.ctx, id, doc.ID, client.DocumentRestoreRequest{Kind: events.DocumentKindSigned})
}

func TestFilesAreArchivedRestoredAndDeleted(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	id := f.sent()
	doc := f.document(id)
	download := func() error { return errOf(f.c.DownloadSigned(f.ctx, id, f.document(id), io.Discard)) }
	f.refused(errOf(f.restore(id, doc)), 409, client.ErrorCodeDocumentNotSigned)
	f.refused(errOf(f.restore(id, client.Document{ID: absentID})), 404, client.ErrorCodeNotFound)
	f.refused(errOf(f.c.RestoreEnvelopeDocument(f.ctx, id, doc.ID, client.DocumentRestoreRequest{})), 400, client.ErrorCodeValidationFailed)
	f.signed(id)

	f.Advance(89 * day)
	assert.Equal(t, client.AvailabilityAvailable, ok(f.restore(id, doc)).Availability)
	f.Advance(day)
	require.ErrorIs(t, download(), client.ErrArchived)
	assert.True(t, f.document(id).Signed.Restorable)

	started, joined := ok(f.restore(id, doc)).Restores[0], ok(f.c.RestoreSignedCopy(f.ctx, f.token(id, ana))).Restores[0]
	assert.Equal(t, started.RestoreID, joined.RestoreID)
	assert.Equal(t, []bool{false, true}, []bool{started.AlreadyInProgress, joined.AlreadyInProgress})
	assert.Len(t, f.envelope(id).RestoresInProgress, 1)
	assert.Equal(t, client.AvailabilityRestoreInProgress, f.document(id).Signed.Availability)
	assert.True(t, ok(f.c.GetSignedCopy(f.ctx, f.token(id, ana))).RestoreInProgress)

	f.Advance(4 * time.Hour)
	restored := received[*events.DocumentRestored](e)[0].Document
	assert.Equal(t, events.RestoreOutcomeRestored, restored.Outcome)
	assert.Equal(t, restored.AvailableUntil, f.document(id).Signed.AvailableUntil)
	assert.Equal(t, client.AvailabilityArchived, f.document(id).Original.Availability)
	require.NoError(t, download())

	f.Advance(7 * day)
	require.ErrorIs(t, download(), client.ErrArchived)

	f.Advance(f.envelope(id).Retention.DeletesAt.Sub(f.Now()) - time.Hour)
	ok(f.restore(id, doc))
	f.Advance(4 * time.Hour)
	assert.Equal(t, events.RestoreFailureReasonDeleted, received[*events.DocumentRestored](e)[1].Document.Reason)
	require.ErrorIs(t, download(), client.ErrDeleted)
	f.refused(errOf(f.restore(id, doc)), 410, client.ErrorCodeDocumentDeleted)
	assert.Equal(t, events.EvidenceStatusExpired, ok(f.c.GetEvidenceCertificate(f.ctx, id)).Status)
}

func TestALinkEndsWithItsFile(t *testing.T) {
	f := start(t, bbsigntest.WithRetention(0, day))
	id := f.completed()
	f.Advance(f.document(id).Signed.DeletesAt.Sub(f.Now()) - time.Minute)
	link := f.document(id).SignedURL
	assert.Equal(t, 200, get(link).status)
	f.Advance(time.Minute)
	assert.Equal(t, 403, get(link).status)
}

func TestFiftyRestoresMayRunAtOnce(t *testing.T) {
	f := start(t)
	fifty := f.signed(ok(f.Seed(bbsigntest.Sample{Files: make([]bbsigntest.File, 50)})))
	another := f.completed()
	f.Advance(90 * day)
	assert.Len(t, ok(f.c.RestoreSignedCopy(f.ctx, f.token(fifty, ana))).Restores, 50)
	f.refused(errOf(f.restore(another, f.document(another))), 429, client.ErrorCodeRestoreLimitReached)
	f.Advance(4 * time.Hour)
	assert.Len(t, ok(f.restore(another, f.document(another))).Restores, 1)
}

// pdfs returns an original, its signed copy and its certificate.
func (f *fixture) pdfs() map[string]string {
	const text = "Prestación (final) \\ 世界\nendstream"
	id := f.signed(ok(f.Seed(bbsigntest.Sample{Title: text, Files: []bbsigntest.File{{Name: text}}})))
	return map[string]string{
		"original":    get(f.document(id).DownloadURL).body,
		"signed":      get(f.document(id).SignedURL).body,
		"certificate": get(ok(f.c.GetEvidenceLinks(f.ctx, id)).DownloadURL).body,
	}
}

func TestEachPDFEndsWithAPointerToItsTable(t *testing.T) {
	for name, file := range start(t).pdfs() {
		words := strings.Fields(file)
		end := words[len(words)-3:]
		require.Equal(t, []string{"startxref", "%%EOF"}, []string{end[0], end[2]}, name)
		assert.True(t, strings.HasPrefix(file[ok(strconv.Atoi(end[1])):], "xref\n"), name)
	}
}

func TestSignedCopiesAndCertificatesAreSealed(t *testing.T) {
	f := start(t)
	f.Advance(400 * day)
	verify := func(file string) (*seal.Seal, error) {
		return seal.Verify(strings.NewReader(file), int64(len(file)), f.SealCertificate())
	}
	files := f.pdfs()
	require.ErrorIs(t, errOf(verify(files["original"])), seal.ErrNone)
	for _, name := range []string{"signed", "certificate"} {
		assert.WithinDuration(t, f.Now(), ok(verify(files[name])).SealedAt, time.Hour, name)
	}
	known := ok(f.c.VerifyDocumentFile(f.ctx, strings.NewReader(files["signed"])))
	assert.Equal(t, hash(string(f.SealCertificate().Raw)), known.SealCertFingerprint)

	f.CorruptNextDownload()
	require.ErrorIs(t, errOf(verify(get(f.document(f.completed()).SignedURL).body)), seal.ErrBroken)
}

func TestQpdfAcceptsEachPDF(t *testing.T) {
	if _, err := exec.LookPath("qpdf"); err != nil {
		t.Skip("qpdf is not installed")
	}
	for name, file := range start(t).pdfs() {
		path := filepath.Join(t.TempDir(), name+".pdf")
		require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
		report, err := exec.Command("qpdf", "--check", path).CombinedOutput()
		require.NoError(t, err, "%s", report)
	}
}
