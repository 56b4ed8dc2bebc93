package archive_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestTheManifestHasWhatAnAuditorAsksFor(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		e, m := w.completion(id), w.manifest(id)
		assert.Equal(t, e.Retention.DeletesAt, m.Envelope.DeletesAt)
		assert.WithinDuration(t, e.CreatedAt, m.Envelope.CompletedAt, 10*time.Second)
		assert.Equal(t, archive.ChainHead{Seq: e.AuditChainHead.Seq, Hash: e.AuditChainHead.Hash}, m.AuditChainHead)

		signed, certificate, trail := m.Files[0], m.Files[1], m.Files[2]
		assert.Equal(t, e.Documents[0].OriginalSHA256, signed.OriginalSHA256)
		assert.False(t, signed.DeletesAt.IsZero())
		assert.Contains(t, []archive.Evidence{archive.EvidenceHash, archive.EvidenceSeal}, signed.ConfirmedBy)
		for _, pdf := range []archive.File{signed, certificate} {
			assert.Equal(t, w.SealCertificate().Subject.String(), pdf.Seal.Sealer)
			assert.Equal(t, hashOf(w.SealCertificate().Raw), pdf.Seal.CertificateSHA256)
			assert.WithinDuration(t, m.Envelope.CompletedAt, pdf.Seal.SealedAt, 10*time.Second)
		}
		assert.Equal(t, archive.EvidenceHash, trail.ConfirmedBy)
		assert.Zero(t, trail.Seal)
	})
}

// all returns the titles that All yields, and the text of its errors.
func (w *world) all(f archive.Filter) (found []string) {
	for m, err := range archive.New(nil, archive.Dir(w.dir)).All(w.t.Context(), f) {
		if err != nil {
			found = append(found, err.Error())
		} else {
			found = append(found, m.Envelope.Title)
		}
	}
	return found
}

func TestAll(t *testing.T) {
	w := newWorld(t)
	assert.Contains(t, w.all(archive.Filter{})[0], "no envelope")
	slow, err := w.Seed(bbsigntest.Sample{Title: "Sale"})
	require.NoError(t, err)
	first := w.completeSample(bbsigntest.Sample{Title: "Cesión de  contrato", Labels: map[string]string{"unit": "4B", "city": "Cali"}})
	w.Advance(day)
	w.completeSample(bbsigntest.Sample{Title: "Lease", Labels: map[string]string{"unit": "4"}, Signers: []client.CreateSignerSpec{{Name: "Inés Mora", Email: "ines@example.org"}}})
	w.Advance(day)
	require.NoError(t, w.SignAll(slow))
	w.send()
	w.sync()

	at := w.manifest(first).Envelope.CompletedAt
	for _, tc := range []struct {
		archive.Filter
		want []string
	}{
		{archive.Filter{}, []string{"Sale", "Lease", "Cesión de  contrato"}},
		{archive.Filter{From: at.Add(time.Hour)}, []string{"Sale", "Lease"}},
		{archive.Filter{From: at, To: at}, []string{"Cesión de  contrato"}},
		{archive.Filter{Title: " CESION DE C"}, []string{"Cesión de  contrato"}},
		{archive.Filter{Title: "Cesio\u0301n"}, []string{"Cesión de  contrato"}},
		{archive.Filter{Signer: "ines m"}, []string{"Lease"}},
		{archive.Filter{Signer: "@EXAMPLE.org"}, []string{"Lease"}},
		{archive.Filter{Labels: map[string]string{"Unit": "4"}}, []string{"Lease"}},
		{archive.Filter{Labels: map[string]string{"unit": "4b", "city": "cali"}}, []string{"Cesión de  contrato"}},
		{archive.Filter{Title: "Lease", Signer: "Ana"}, nil},
	} {
		assert.Equal(t, tc.want, w.all(tc.Filter), "%+v", tc.Filter)
	}

	w.write(nil, slow, archive.ManifestName)
	assert.Equal(t, []string{"Sale"}, w.all(archive.Filter{Title: "Sale"}), "its receipt stands in")
	w.remove(".state", "hashes", slow)
	found := w.all(archive.Filter{Title: "Lease"})
	require.Len(t, found, 2)
	assert.Contains(t, found[1], slow, "it might have matched")
}

func TestExport(t *testing.T) {
	w := newWorld(t)
	whole := w.completeSample(bbsigntest.Sample{Title: `=HYPERLINK("x")`, Files: []bbsigntest.File{{Name: "Cesión.pdf"}}})
	damaged := w.complete("a.pdf")
	w.Advance(day)
	w.complete()
	w.sync()
	w.write([]byte("altered"), damaged, "a.pdf")
	w.remove(damaged, archive.AuditTrailName)

	var out bytes.Buffer
	report, err := archive.New(nil, archive.Dir(w.dir)).Export(t.Context(), &out, archive.Filter{To: w.Now().Add(-time.Hour)})
	require.NoError(t, err)
	assert.Equal(t, []string{"a.pdf: altered", "audit-trail.json: missing"}, named(report.Problems))
	assert.Equal(t, [2]int{2, 4}, [2]int{report.Envelopes, report.Files})

	bundle, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	read := func(name string) []byte {
		data, err := fs.ReadFile(bundle, name)
		require.NoError(t, err)
		return data
	}
	var summed []string
	for line := range strings.Lines(string(read("SHA256SUMS"))) {
		hash, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		assert.Equal(t, hash, hashOf(read(name)), name)
		if summed = append(summed, name); strings.HasPrefix(name, whole) {
			assert.Equal(t, w.contents()[name], hash, name)
		}
	}
	assert.ElementsMatch(t, summed, []string{
		"index.csv", whole + "/Cesión.pdf", whole + "/evidence-certificate.pdf", whole + "/audit-trail.json", whole + "/manifest.json",
		damaged + "/evidence-certificate.pdf", damaged + "/manifest.json",
	})
	assert.Len(t, bundle.File, len(summed)+1)
	assert.Contains(t, string(read(damaged+"/manifest.json")), `"reason": "altered"`)

	rows, err := csv.NewReader(bytes.NewReader(read("index.csv"))).ReadAll()
	require.NoError(t, err)
	var index []string
	for _, row := range rows[1:] {
		index = append(index, strings.Join([]string{row[1], row[5], row[6], row[8]}, "|"))
	}
	assert.Equal(t, []string{
		"Service agreement|evidence-certificate.pdf||hash", "Service agreement|a.pdf|altered|", "Service agreement|audit-trail.json|missing|",
		`'=HYPERLINK("x")|Cesión.pdf||seal`, `'=HYPERLINK("x")|evidence-certificate.pdf||hash`, `'=HYPERLINK("x")|audit-trail.json||hash`,
	}, index)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func largePDF(megabytes int) bbsigntest.File {
	noise := make([]byte, megabytes<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	return bbsigntest.File{Name: "large.pdf", Content: append(bbsigntest.PDF("large"), noise...)}
}

func TestExportHoldsNoFileInMemory(t *testing.T) {
	w := newWorld(t)
	w.completeSample(bbsigntest.Sample{Files: []bbsigntest.File{largePDF(20)}})
	w.sync()
	a := w.archive()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report, err := a.Export(t.Context(), io.Discard, archive.Filter{})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Equal(t, 3, report.Files)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))

	_, err = a.Export(t.Context(), fullDisk{}, archive.Filter{})
	require.ErrorIs(t, err, syscall.ENOSPC)
}
