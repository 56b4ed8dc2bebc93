package archive

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/internal/spreadsheet"
)

// Export writes a zip of the envelopes that match f, for an auditor. It has each envelope's
// folder, index.csv with a row for each file, and SHA256SUMS for "sha256sum -c". It does not
// call bb-sign, and holds no file in memory.
//
// Each file is checked before it is written. One that is lacking or damaged is left out, and
// is in the index, in the report and in [Report.Err]. The report counts the envelopes that
// matched. After an error, which is as that of [Archive.Check] or comes from w, discard the zip.
func (a *Archive) Export(ctx context.Context, w io.Writer, f Filter) (Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	z := newBundle(w, stop)
	matches, report, err := a.forEachMatch(ctx, f, func(h *holdings, m *Manifest) Report { return z.addFolder(ctx, h, m) })
	if err == nil {
		z.finish(index(matches, report.Problems), a.now())
	}
	if cause := context.Cause(ctx); cause != nil {
		err = fmt.Errorf("archive: exporting: %w", cause)
	}
	return report, err
}

// A bundle is a zip that several goroutines add to.
type bundle struct {
	mu   sync.Mutex
	zip  *zip.Writer
	sums map[string]string // by path
	fail func(error)       // is told of a failure to write, after which nothing can be added
}

func newBundle(w io.Writer, fail func(error)) *bundle {
	z := &bundle{zip: zip.NewWriter(w), sums: map[string]string{}, fail: fail}
	// PDFs hardly shrink, but some readers refuse a streamed zip that is not compressed.
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // it fails only for an invalid level
	z.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	return z
}

func (z *bundle) add(path, hash string, modified time.Time, content io.Reader) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.sums[path] = hash
	w, err := z.zip.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: modified})
	if err == nil {
		_, err = io.Copy(w, content)
	}
	if err != nil {
		z.fail(err)
	}
}

func (z *bundle) addBytes(path string, modified time.Time, data []byte) {
	z.add(path, fmt.Sprintf("%x", sha256.Sum256(data)), modified, bytes.NewReader(data))
}

func (z *bundle) addFolder(ctx context.Context, h *holdings, m *Manifest) (r Report) {
	causes := map[Item]error{}
	for _, file := range m.Files {
		isItsGap := func(g Gap) bool { return g.Item == file.Item }
		switch err := z.addFile(ctx, h, file, m.Envelope.date()); {
		case err == nil: // even if it had a gap, as when it has been restored from a backup
			m.Gaps = slices.DeleteFunc(m.Gaps, isItsGap)
			r.Files++
			r.weigh(h.id, file)
		case !slices.ContainsFunc(m.Gaps, isItsGap):
			m.Gaps, causes[file.Item] = append(m.Gaps, Gap{file.Item, reasonFor(err)}), err
		}
	}
	for _, gap := range m.Gaps {
		r.Problems = append(r.Problems, Problem{h.id, gap.Name, gap.Reason, causes[gap.Item]})
	}
	data, err := m.encode()
	if err != nil {
		z.fail(err)
	}
	z.addBytes(layout.Path(h.id, ManifestName), m.Envelope.date(), data)
	return r
}

// addFile checks a copy first, since nothing can be taken out of a zip that is streamed.
func (z *bundle) addFile(ctx context.Context, h *holdings, file File, modified time.Time) error {
	var space scratch
	defer space.close()
	content, err := space.copyOf(ctx, file.Size, func() (io.ReadCloser, error) { return h.open(ctx, file) })
	if err == nil {
		z.add(layout.Path(h.id, file.Name), file.SHA256, modified, content)
	}
	return err
}

func (z *bundle) finish(index [][]string, now time.Time) {
	var table, sums bytes.Buffer
	if err := spreadsheet.WriteCSV(&table, index); err != nil {
		z.fail(err)
	}
	z.addBytes("index.csv", now, table.Bytes())
	for _, path := range slices.Sorted(maps.Keys(z.sums)) {
		fmt.Fprintf(&sums, "%s  %s\n", z.sums[path], path)
	}
	z.addBytes("SHA256SUMS", now, sums.Bytes())
	if err := z.zip.Close(); err != nil {
		z.fail(err)
	}
}

// index has a row for each file that is in the zip, and for each that should have been.
func index(matches []*Manifest, leftOut []Problem) [][]string {
	byEnvelope := map[string][]Problem{}
	for _, p := range leftOut {
		byEnvelope[p.EnvelopeID] = append(byEnvelope[p.EnvelopeID], p)
	}
	rows := [][]string{{"Envelope", "Title", "Completed (UTC)", "Signers", "Labels", "File", "Problem", "SHA-256", "Confirmed by", "Sealer", "Seal problem"}}
	addProblems := func(e Envelope) {
		for _, p := range byEnvelope[e.ID] {
			rows = append(rows, append(envelopeCells(e), p.File, string(p.Reason), "", "", "", ""))
		}
		delete(byEnvelope, e.ID)
	}
	for _, m := range matches {
		for _, file := range m.Files {
			if !slices.ContainsFunc(byEnvelope[m.Envelope.ID], func(p Problem) bool { return p.File == file.Name }) {
				rows = append(rows, append(envelopeCells(m.Envelope), file.Name, "", file.SHA256, string(file.ConfirmedBy), file.Seal.Sealer, file.Seal.Problem))
			}
		}
		addProblems(m.Envelope)
	}
	for _, p := range leftOut { // what remains are the envelopes that could not be read
		addProblems(Envelope{ID: p.EnvelopeID})
	}
	return rows
}

func envelopeCells(e Envelope) []string {
	var signers, labels []string
	for _, s := range e.Signers {
		signers = append(signers, s.Name+" <"+s.Email+">")
	}
	for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
		labels = append(labels, key+": "+e.Labels[key])
	}
	completed := ""
	if !e.CompletedAt.IsZero() {
		completed = e.CompletedAt.UTC().Format(time.DateTime)
	}
	return []string{e.ID, e.Title, completed, strings.Join(signers, ", "), strings.Join(labels, ", ")}
}
