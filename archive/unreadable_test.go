package archive_test

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// garbling replaces text in the emulator's answers while broken is set.
func garbling(broken *atomic.Bool, sound, garbled string) bbsigntest.Option {
	return rewriting(func(_ *http.Request, body string) string {
		if broken.Load() {
			return strings.ReplaceAll(body, sound, garbled)
		}
		return body
	})
}

func TestAnEnvelopeThatCannotBeReadIsReportedByID(t *testing.T) {
	var broken atomic.Bool
	w := newWorld(t, garbling(&broken, `"title":"odd"`, `"title":7`))
	w.complete()
	bad := w.completeSample(bbsigntest.Sample{Title: "odd"})
	w.complete()

	broken.Store(true)
	var closed ledger
	report := w.sync(closed.option())
	assert.Equal(t, 9, report.Files, "its files are stored all the same")
	assert.NotContains(t, closed.statuses, bad, "no callback gets half an envelope")
	require.Equal(t, []string{": unreadable"}, named(report.Problems))
	assert.Equal(t, bad, report.Problems[0].EnvelopeID)
	checked, err := w.archive().Check(t.Context())
	require.NoError(t, err)
	require.ErrorContains(t, checked.Err(), bad)
	assert.Equal(t, 3, checked.Envelopes)
	assert.Contains(t, w.all(archive.Filter{})[3], bad, "a filter could miss it, so a list names it")

	broken.Store(false)
	w.Advance(40 * day)
	assert.Zero(t, w.sync(closed.option()).Files)
	assert.Equal(t, "odd", w.manifest(bad).Envelope.Title, "it is remembered after it has left the list")
	assert.Len(t, closed.statuses[bad], 1)
	assert.Empty(t, w.check())

	broken.Store(true)
	whole := w.contents()
	w.remove(bad, archive.CertificateName)
	_, err = w.archive().Save(t.Context(), bad)
	require.NoError(t, err)
	assert.Equal(t, whole, w.contents(), "a repair keeps the fields that were once read")

	byEvent := w.elsewhere()
	require.NoError(t, byEvent.archive().Dispatch(t.Context(), w.completion(bad)), "a retry would not help")
	assert.True(t, byEvent.manifest(bad).Complete())
}

func TestANumericLabelCostsNothingElse(t *testing.T) {
	var broken atomic.Bool
	broken.Store(true)
	w := newWorld(t, garbling(&broken, `"crm":"42"`, `"crm":42`))
	sample := bbsigntest.Sample{Labels: map[string]string{"crm": "42", "team": "legal"}}
	export := func(key, value string) archive.Report {
		report, err := w.archive().Export(t.Context(), io.Discard, archive.Filter{Labels: map[string]string{key: value}})
		require.NoError(t, err)
		return report
	}
	ids := make([]string, 12)
	for i := range ids {
		ids[i] = w.completeSample(sample)
		require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(ids[i])))
	}
	assert.Equal(t, 12, export("team", "legal").Envelopes)
	assert.Len(t, export("crm", "42").Problems, 12, "those that may match are named")

	broken.Store(false)
	require.NoError(t, w.sync().Err())
	for _, id := range ids {
		w.remove(id, archive.ManifestName)
	}
	assert.Equal(t, 12, export("crm", "42").Envelopes, "a manifest is rebuilt from the whole envelope")

	broken.Store(true)
	unsealed, err := w.Seed(sample)
	require.NoError(t, err)
	require.NoError(t, w.FailSealing(unsealed))
	require.NoError(t, w.SignAll(unsealed))
	require.NoError(t, w.archive().Dispatch(t.Context(), w.completion(unsealed)))
	assert.Contains(t, w.gaps(unsealed), archive.ReasonSealFailed)
	_, err = w.Client(client.WithLogger(slog.New(slog.DiscardHandler))).SignedDocuments(t.Context(), w.completion(unsealed))
	require.NoError(t, err)
}
