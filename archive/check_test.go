package archive_test

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestCheckFindsDamageAndSaveRepairsIt(t *testing.T) {
	overwrite := func(name string) error { return os.WriteFile(name, []byte("{}"), 0o600) }
	for _, tc := range []struct {
		file      string
		damage    func(string) error
		want      string
		downloads [2]int // of unconfirmed files, and of confirmed ones
	}{
		{"a.pdf", overwrite, "a.pdf: altered", [2]int{1, 1}},
		{"a.pdf", os.Remove, "a.pdf: missing", [2]int{1, 1}},
		{"audit-trail.json", overwrite, "audit-trail.json: altered", [2]int{1, 1}},
		{"manifest.json", overwrite, "manifest.json: altered", [2]int{0, 0}},
		{"manifest.json", os.Remove, "manifest.json: missing", [2]int{0, 0}},
		{"", os.RemoveAll, "a.pdf: missing, audit-trail.json: missing, b.pdf: missing, evidence-certificate.pdf: missing, manifest.json: missing", [2]int{4, 4}},
	} {
		for i, confirmed := range []bool{false, true} {
			w := newWorld(t)
			id := w.complete("a.pdf", "b.pdf")
			if w.sync(); confirmed {
				require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(id)))
			}
			whole := w.contents()
			require.NoError(t, tc.damage(filepath.Join(w.dir, id, tc.file)))
			assert.Equal(t, tc.want, strings.Join(w.check(), ", "))

			w.ResetCalls()
			m, err := w.archive().Save(t.Context(), id)
			require.NoError(t, err)
			assert.True(t, m.Complete())
			assert.Equal(t, whole, w.contents())
			assert.Equal(t, tc.downloads[i], w.Calls()["download"], tc.want)
		}
	}
}

func TestARepairOfAnUnconfirmedFileIsNotFooledByABadDownload(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf")
	w.sync()
	whole := w.contents()
	require.NoError(t, os.Remove(filepath.Join(w.dir, id, "a.pdf")))
	w.CorruptNextDownload()
	_, err := w.archive().Save(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, whole, w.contents())
}

func TestCheckMissesWhatWasNeverStored(t *testing.T) {
	w := newWorld(t)
	_, err := w.archive().Check(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist, "a mistyped folder is not a clean archive")

	w.FailNext("getEnvelope", client.Error{StatusCode: http.StatusNotFound, Code: client.ErrorCodeNotFound})
	require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(w.complete())))
	assert.Equal(t, []string{"manifest.json: missing"}, w.check())
}

func TestDamageThatCannotBeRepairedStaysOnRecord(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf", "b.pdf")
	w.sync()
	backup, err := w.read(id, "a.pdf")
	require.NoError(t, err)
	require.NoError(t, os.Truncate(filepath.Join(w.dir, id, "a.pdf"), 10))
	before := w.contents()
	w.Advance(400 * day)
	_, err = w.archive().Save(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, []string{"a.pdf: altered", "a.pdf: deleted"}, w.check())
	assert.Equal(t, before[id+"/b.pdf"], w.contents()[id+"/b.pdf"])
	assert.Empty(t, w.sync().Problems, "Sync does not report a known loss for ever")

	w.write(backup, id, "a.pdf")
	assert.Equal(t, []string{"manifest.json: altered"}, w.check())
	exported, err := w.archive().Export(t.Context(), io.Discard, archive.Filter{})
	require.NoError(t, errors.Join(err, exported.Err()))
	w.sync()
	assert.Empty(t, w.check())
}

func TestSaveOfAnEnvelopeThatIsNotCompleted(t *testing.T) {
	w := newWorld(t)
	id := w.send()
	_, err := w.archive().Save(t.Context(), id)
	require.ErrorIs(t, err, client.ErrNotReady)
	require.NoError(t, w.Client().CancelEnvelope(t.Context(), id))
	_, err = w.archive().Save(t.Context(), id)
	require.ErrorContains(t, err, "CANCELLED")
	_, err = w.archive().Save(t.Context(), "../x")
	require.ErrorContains(t, err, "not a UUID")
	_, err = w.archive().Manifest(t.Context(), id)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	w.sync()
	require.NoError(t, os.WriteFile(filepath.Join(w.dir, id, "manifest.json"), []byte(`{"formatVersion":2,"files":7}`), 0o600))
	before := w.contents()
	_, err := w.archive().Save(t.Context(), id)
	require.ErrorContains(t, err, "format version 2")
	assert.Equal(t, before, w.contents())
}

// testdata/v1 was written by the first release. It must stay as it is.
func TestFormatVersion1Opens(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.CopyFS(w.dir, os.DirFS("testdata/v1")))
	report, err := w.archive().Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, archive.Report{Envelopes: 1, Files: 3}, report)

	m := w.manifest("b2a7c9de-3f41-4d6a-8c15-6e0d9f2a4b73")
	assert.Equal(t, "Contrato de Prestación.pdf", m.Files[0].OriginalName)
	assert.Equal(t, "ana@example.com", m.Envelope.Signers[1].Email)
	assert.Equal(t, archive.EvidenceHash, m.Files[0].ConfirmedBy)
	assert.Equal(t, *m.Envelope.Signers[0].SignedAt, m.Envelope.CompletedAt)
	assert.True(t, m.Complete())
	content, err := w.read(m.Envelope.ID, m.Files[0].Name)
	require.NoError(t, err)
	assert.Len(t, content, 896)
	before := w.contents()

	var app ledger
	assert.Equal(t, archive.Report{Rehashed: 1, First: true}, w.sync(app.option()), "its marks say that all is done")
	assert.Equal(t, before, w.contents())
}
