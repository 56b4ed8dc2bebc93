package archive_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// eitherWay runs a test on an envelope that Sync stored, and on one that its event did.
func eitherWay(t *testing.T, test func(t *testing.T, w *world, id string), names ...string) {
	for _, byEvent := range []bool{false, true} {
		t.Run(map[bool]string{false: "stored by Sync", true: "stored by its event"}[byEvent], func(t *testing.T) {
			w := newWorld(t)
			id := w.complete(names...)
			if byEvent {
				require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(id)))
			}
			w.sync()
			test(t, w, id)
		})
	}
}

func TestSyncRepairsAnEnvelopeThatHasLeftTheList(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		whole := w.contents()
		w.Advance(32 * day)
		w.remove(id, "a.pdf")
		w.write(nil, id, "b.pdf")
		report := w.sync()
		require.NoError(t, report.Err())
		assert.Equal(t, []string{"a.pdf: missing", "b.pdf: altered"}, named(report.Repaired))
		assert.Equal(t, whole, w.contents())
		assert.Empty(t, w.sync().Repaired)
	}, "a.pdf", "b.pdf")
}

func TestARepairThatFailsIsTriedAtEverySync(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf")
	w.sync()
	w.Advance(32 * day)
	w.remove(id, "a.pdf")
	w.FailNext("getEnvelope", client.Error{StatusCode: 502})
	assert.Contains(t, named(w.sync().Problems), "a.pdf: missing")
	report := w.sync()
	assert.Zero(t, report.Rehashed, "it does not wait for its turn")
	assert.Equal(t, []string{"a.pdf: missing"}, named(report.Repaired))
}

func TestAFileThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a.pdf", "b.pdf")
	w.sync()
	w.remove(id, "a.pdf")
	w.remove(id, "b.pdf")
	w.write(nil, id, "b.pdf", "a folder is as unreadable as a bad sector")
	report := w.sync()
	assert.Equal(t, []string{"a.pdf: missing"}, named(report.Repaired))
	require.ErrorContains(t, report.Err(), "move it away")
	w.remove(id, "b.pdf")
	w.sync()
	assert.Empty(t, w.check())
}

func TestAFileIsMissedThoughItsManifestEntryWentWithIt(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		whole := w.contents()
		w.editManifest(id, func(m *archive.Manifest) {
			m.Files = slices.DeleteFunc(m.Files, func(f archive.File) bool { return f.Name == "a.pdf" })
		})
		assert.Equal(t, []string{"manifest.json: altered"}, w.check())
		w.remove(id, "a.pdf")
		assert.Equal(t, []string{"a.pdf: missing"}, w.check())
		assert.False(t, w.manifest(id).Complete())
		assert.Equal(t, []string{"a.pdf: missing"}, named(w.sync().Repaired))
		assert.Equal(t, whole, w.contents())
	}, "a.pdf", "b.pdf")
}

func TestAFileThatWasReplacedWithItsHashIsRepaired(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		whole := w.contents()
		sealedToo, err := w.read(id, "b.pdf")
		require.NoError(t, err)
		w.write(sealedToo, id, "a.pdf")
		w.editManifest(id, func(m *archive.Manifest) {
			i := slices.IndexFunc(m.Files, func(f archive.File) bool { return f.Name == "a.pdf" })
			m.Files[i].SHA256, m.Files[i].Size = hashOf(sealedToo), int64(len(sealedToo))
		})
		assert.Equal(t, []string{"a.pdf: hash-mismatch"}, w.check())
		_, err = w.read(id, "a.pdf")
		require.ErrorIs(t, err, client.ErrHashMismatch)

		_, err = w.archive().Save(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, whole, w.contents())
	}, "a.pdf", "b.pdf")
}

func TestOpenNeverGivesAllOfAnAlteredFile(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		good, err := w.read(id, "a.pdf")
		require.NoError(t, err)
		for change, altered := range map[string][]byte{
			"a byte differs": bytes.Replace(good, []byte("PDF"), []byte("FDP"), 1),
			"cut short":      good[:100],
			"emptied":        nil,
			"added to":       append(slices.Clone(good), make([]byte, 100_000)...),
		} {
			w.write(altered, id, "a.pdf")
			file, err := w.archive().Open(t.Context(), id, "a.pdf")
			require.NoError(t, err)
			_, err = io.ReadFull(file, make([]byte, len(good))) // as a response with a length reads
			require.ErrorIs(t, err, client.ErrHashMismatch, change)
			require.NoError(t, file.Close())
		}
		w.write([]byte("not ours"), id, "other.pdf")
		_, err = w.read(id, "other.pdf")
		require.ErrorIs(t, err, fs.ErrNotExist)
	}, "a.pdf")
}

func TestAManifestIsRebuiltAfterRetentionHasEnded(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, id string) {
		whole := w.contents()
		w.Advance(400 * day)
		w.write(nil, id, archive.ManifestName)
		report := w.sync()
		require.NoError(t, report.Err())
		assert.Equal(t, []string{"manifest.json: altered"}, named(report.Repaired))
		assert.Equal(t, whole, w.contents())
	}, "a.pdf")
}

// asFirstRelease leaves an envelope as the first release stored it: with no receipt, and with
// none of the manifest's later fields.
func (w *world) asFirstRelease(id string) {
	w.editManifest(id, func(m *archive.Manifest) {
		m.AuditChainHead = archive.ChainHead{}
		for i, f := range m.Files {
			m.Files[i] = archive.File{Item: f.Item, Size: f.Size, SHA256: f.SHA256, Unconfirmed: f.Unconfirmed}
		}
	})
	receipts, err := filepath.Glob(filepath.Join(w.dir, ".state", "hashes", id, "kept-*"))
	require.NoError(w.t, err)
	require.NotEmpty(w.t, receipts)
	for _, name := range receipts {
		require.NoError(w.t, os.Remove(name))
	}
}

func TestAnEnvelopeFromTheFirstRelease(t *testing.T) {
	t.Run("is whole, with or without bb-sign", func(t *testing.T) {
		for _, age := range []time.Duration{0, 100 * day, 400 * day} {
			eitherWay(t, func(t *testing.T, w *world, id string) {
				w.asFirstRelease(id)
				before := w.manifest(id).Files
				w.Advance(age)
				assert.Empty(t, w.check())
				report := w.sync()
				assert.Empty(t, append(report.Problems, report.Repaired...))
				for i, file := range w.manifest(id).Files {
					assert.Equal(t, before[i].SHA256, file.SHA256)
					assert.Equal(t, before[i].Unconfirmed, file.Unconfirmed)
				}
				assert.Empty(t, w.check())
				assert.Equal(t, 1, w.evidenceRequests(id))
				assert.Zero(t, w.Calls()["restoreEnvelopeDocument"])
			}, "a.pdf")
		}
	})
	t.Run("gets its manifest back after retention has ended", func(t *testing.T) {
		eitherWay(t, func(t *testing.T, w *world, id string) {
			w.asFirstRelease(id)
			w.Advance(400 * day)
			w.write(nil, id, archive.ManifestName)
			require.NoError(t, w.sync().Err())
			assert.Len(t, w.manifest(id).Files, 3)
			assert.True(t, w.manifest(id).Files[0].Seal.Intact)
			assert.Empty(t, w.check())
		}, "a.pdf")
	})
	t.Run("is missed when a file went with its entry", func(t *testing.T) {
		eitherWay(t, func(t *testing.T, w *world, id string) {
			whole := w.contents()
			w.asFirstRelease(id)
			w.editManifest(id, func(m *archive.Manifest) { m.Files = m.Files[1:] })
			w.remove(id, "a.pdf")
			assert.Equal(t, []string{": missing"}, w.check())
			assert.False(t, w.manifest(id).Complete())
			require.NoError(t, w.sync().Err())
			assert.Equal(t, whole, w.contents())
		}, "a.pdf")
	})
	t.Run("loses the corrupt download that it had kept", func(t *testing.T) {
		for _, age := range []time.Duration{0, 100 * day} {
			w := newWorld(t)
			id := w.complete("a.pdf")
			w.sync()
			whole := w.contents()
			w.asFirstRelease(id)
			w.replaceWithItsHash(id, []byte("corrupt"))
			assert.Equal(t, []string{"a.pdf: seal-not-intact"}, named(w.checked().Doubtful))
			if w.Advance(age); age > 0 {
				require.ErrorContains(t, w.sync().Err(), "a restore was requested")
				w.Advance(day)
			}
			assert.Equal(t, []string{"a.pdf: hash-mismatch"}, named(w.sync().Repaired))
			assert.Equal(t, whole, w.contents())
		}
	})
	t.Run("gains no evidence from its manifest, or from a seal of unknown origin", func(t *testing.T) {
		sealedByAnother, err := os.ReadFile("../seal/testdata/self-signed.pdf")
		require.NoError(t, err)
		for content, doubtful := range map[string]int{string(sealedByAnother): 0, "corrupt": 1} {
			w := newWorld(t)
			id := w.complete("a.pdf")
			w.sync()
			w.asFirstRelease(id)
			w.Advance(400 * day)
			w.replaceWithItsHash(id, []byte(content))
			assert.Empty(t, w.manifest(id).Files[0].ConfirmedBy)
			assert.Len(t, w.sync().Doubtful, doubtful)
			assert.Empty(t, w.manifest(id).Files[0].ConfirmedBy)
			assert.True(t, w.manifest(id).Files[0].Unconfirmed)
		}
	})
}

// replaceWithItsHash replaces an envelope's first file, and has the manifest swear to it.
func (w *world) replaceWithItsHash(id string, content []byte) {
	w.editManifest(id, func(m *archive.Manifest) {
		m.Files[0] = archive.File{Item: m.Files[0].Item, Size: int64(len(content)), SHA256: hashOf(content), ConfirmedBy: archive.EvidenceHash}
		w.write(content, id, m.Files[0].Name)
	})
}

func TestAnEditedManifestIsNotBelievedAndIsRebuilt(t *testing.T) {
	annex := archive.File{Item: archive.Item{Kind: archive.KindSigned, Name: "annex.pdf", DocumentID: "added"}, Size: 5, SHA256: hashOf([]byte("annex"))}
	for name, edit := range map[string]func(*archive.Manifest){
		"a file is added":     func(m *archive.Manifest) { m.Files = append(m.Files, annex) },
		"a signer is renamed": func(m *archive.Manifest) { m.Envelope.Signers[0].Name = "Someone else" },
		"a file is renamed":   func(m *archive.Manifest) { m.Files[0].Name = annex.Name },
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(t *testing.T, w *world, id string) {
				w.write([]byte("annex"), id, annex.Name)
				whole, right := w.contents(), w.manifest(id)
				for _, shown := range []bool{true, false} {
					if !shown {
						w.Reset()
					}
					w.editManifest(id, edit)
					assert.Equal(t, right, w.manifest(id))
					assert.Equal(t, []string{"manifest.json: altered"}, w.check())
					_, err := w.read(id, annex.Name)
					require.ErrorIs(t, err, fs.ErrNotExist)
					report := w.sync()
					require.NoError(t, report.Err())
					assert.Equal(t, []string{"manifest.json: altered"}, named(report.Repaired))
					assert.Equal(t, whole, w.contents(), "bb-sign shows the envelope: %v", shown)
				}
			})
		})
	}
	t.Run("a file is added before there is a receipt", func(t *testing.T) {
		eitherWay(t, func(t *testing.T, w *world, id string) {
			w.write([]byte("annex"), id, annex.Name)
			whole := w.contents()
			w.asFirstRelease(id)
			w.editManifest(id, func(m *archive.Manifest) { m.Files = append(m.Files, annex) })
			assert.Equal(t, []string{"manifest.json: altered"}, named(w.sync().Repaired))
			assert.Equal(t, whole, w.contents())
		})
	})
	t.Run("a file is given up for lost", func(t *testing.T) {
		eitherWay(t, func(t *testing.T, w *world, id string) {
			w.editManifest(id, func(m *archive.Manifest) {
				m.Gaps = []archive.Gap{{Item: m.Files[0].Item, Reason: archive.ReasonDeleted}}
			})
			w.remove(id, "a.pdf")
			assert.Equal(t, []string{"a.pdf: missing"}, named(w.sync().Repaired))
		}, "a.pdf")
	})
}

func TestWhatOtherToolsDoToTheFoldersIsHarmless(t *testing.T) {
	const composed, decomposed = "Cesi\u00f3n.pdf", "Cesio\u0301n.pdf"
	eitherWay(t, func(t *testing.T, w *world, id string) {
		require.NoError(t, os.Rename(filepath.Join(w.dir, id, composed), filepath.Join(w.dir, id, decomposed)))
		var folders []string
		require.NoError(t, fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if entry.IsDir() {
				folders = append(folders, name)
			}
			return err
		}))
		for _, folder := range folders {
			for _, litter := range []string{".DS_Store", "Thumbs.db", "._" + id, id + " (copy)", "@eaDir/" + id} {
				w.write([]byte("litter"), folder, litter)
			}
		}

		assert.Empty(t, w.check())
		assert.Equal(t, archive.Report{Envelopes: 1, Rehashed: 1}, w.sync())
		for _, name := range []string{composed, decomposed} {
			_, err := w.read(id, name)
			require.NoError(t, err)
		}
		w.write(nil, id, decomposed)
		assert.Len(t, w.sync().Repaired, 1)
		entries, err := fs.Glob(os.DirFS(w.dir), id+"/Cesi*")
		require.NoError(t, err)
		assert.Len(t, entries, 1, "a repair makes no look-alike")
	}, composed)
}

func TestAManifestThatAnEditorSavedIsStillRead(t *testing.T) {
	w := newWorld(t)
	id := w.complete()
	w.sync()
	text, err := w.read(id, archive.ManifestName)
	require.NoError(t, err)
	w.write([]byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), id, archive.ManifestName)
	assert.Empty(t, w.check())
}

func TestForgetRemovesTheNamesOfARemovedEnvelope(t *testing.T) {
	w := newWorld(t)
	id, kept := w.complete("Ana Ruiz.pdf"), w.complete()
	w.sync()
	w.remove(id)
	w.write(nil, id, ".DS_Store")
	for _, forgotten := range []string{id, kept} {
		require.NoError(t, w.archive().Forget(t.Context(), forgotten))
		known, err := w.archive().Knows(t.Context(), forgotten)
		require.NoError(t, err)
		assert.Equal(t, forgotten == kept, known)
	}
	receipts, err := filepath.Glob(filepath.Join(w.dir, ".state", "hashes", "*", "kept-*"))
	require.NoError(t, err)
	require.Len(t, receipts, 1)
	assert.Contains(t, receipts[0], kept)
	assert.Empty(t, w.check())
}
