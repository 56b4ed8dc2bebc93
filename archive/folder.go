package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
)

// maxPasses bounds how often keep starts again because another process got in between.
const maxPasses = 4

var errOvertaken = errors.New("another process changed the envelope's folder meanwhile")

// keep brings a completed envelope's folder up to date.
//
// With no lock between processes, one may overwrite the manifest of another that knew
// more. So a manifest is always derived from the files and the recorded hashes, and is
// derived again if those changed while it was being written.
func (a *Archive) keep(ctx context.Context, id string, envelope *client.Envelope) (out outcome) {
	release, err := a.saving.acquire(ctx, id)
	if err != nil {
		out.problems.add(id, "", err)
		return out
	}
	defer release()
	if err := a.mark(ctx, markCompleted, id); err != nil {
		out.problems.add(id, "", err)
		return out
	}

	for range maxPasses {
		f := &folder{Archive: a, id: id, envelope: envelope}
		err = f.update(ctx)
		out = outcome{manifest: f.written, fetched: out.fetched + f.countFetched(), problems: f.problems()}
		if !errors.Is(err, errOvertaken) {
			break
		}
	}
	if err == nil && out.manifest.finished() {
		err = a.mark(ctx, markStored, id)
	} else if out.manifest != nil {
		err = errors.Join(err, a.store.Delete(context.WithoutCancel(ctx), markStored.of(id)))
	}
	out.problems.add(id, "", err)
	return out
}

// A folder is one pass over an envelope's folder.
type folder struct {
	*Archive
	id       string
	envelope *client.Envelope

	hashes                  vouched
	first                   bool // the folder has never had a manifest
	signed                  []*slot
	unlisted                error // why some documents are not in signed
	certificate, auditTrail *slot
	written                 *Manifest
}

// A slot is an item and the state of its file.
type slot struct {
	Item
	want    []string // the hashes that bb-sign gave, if any
	file    *File    // its entry in the manifest
	exists  bool
	good    bool
	fetched bool
	err     error // why it is not good
}

// wanted reports whether the file is still to be fetched in this pass.
func (s *slot) wanted() bool { return !s.good && s.err == nil }

// accept records that the stored file has this content.
func (s *slot) accept(content client.Download) {
	unconfirmed := s.Kind == KindSigned && len(s.want) == 0 // the client checks evidence against its links
	s.file = &File{s.Item, content.Size, content.SHA256, unconfirmed}
	s.exists, s.good = true, true
}

func (f *folder) slots() []*slot {
	if f.certificate == nil {
		return f.signed
	}
	return append(slices.Clip(f.signed), f.certificate, f.auditTrail)
}

func (f *folder) path(s *slot) string { return path.Join(f.id, s.Name) }

func (f *folder) update(ctx context.Context) (err error) {
	if f.hashes, err = f.loadHashes(ctx, f.id); err != nil {
		return err
	}
	earlier, err := f.readManifest(ctx, f.id)
	if errors.Is(err, fs.ErrNotExist) {
		var lost bool
		lost, err = f.marked(ctx, markStored, f.id)
		f.first = !lost
	}
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if err := f.recall(ctx, earlier); err != nil {
		return err
	}

	var documents map[string]client.Document
	unlistedBefore := earlier == nil || slices.ContainsFunc(earlier.Gaps, func(g Gap) bool { return g.Kind == KindSigned })
	if unlistedBefore || slices.ContainsFunc(f.signed, func(s *slot) bool { return !s.good }) {
		if documents, err = f.list(ctx); err != nil {
			return err
		}
	}
	f.fetchMissing(ctx, documents)
	if err := ctx.Err(); err != nil {
		return err
	}

	m := f.manifest()
	if err := f.writeManifest(ctx, m); err != nil {
		return err
	}
	f.written = m
	return f.checkNotOvertaken(ctx)
}

// recall makes slots for the evidence files and for what an earlier manifest has.
func (f *folder) recall(ctx context.Context, earlier *Manifest) error {
	f.certificate = &slot{Item: Item{Kind: KindCertificate, Name: CertificateName}}
	f.auditTrail = &slot{Item: Item{Kind: KindAuditTrail, Name: AuditTrailName}}
	if earlier != nil {
		for _, file := range earlier.Files {
			switch file.Kind {
			case KindCertificate:
				f.certificate.file = &file
			case KindAuditTrail:
				f.auditTrail.file = &file
			default:
				f.signed = append(f.signed, &slot{Item: file.Item, file: &file})
			}
		}
	}
	return f.inspect(ctx, f.slots()...)
}

// inspect finds out whether each slot's stored file is good. With no hash to judge
// by, a file that no manifest lists is trusted only if none was ever written: its writer
// was then killed, or has not finished, and files appear whole.
func (f *folder) inspect(ctx context.Context, slots ...*slot) error {
	for _, s := range slots {
		if hashes := f.hashes[s.key()]; len(hashes) > 0 {
			s.want = hashes
		}
		if s.file != nil && !s.file.Unconfirmed {
			s.want = append(slices.Clip(s.want), s.file.SHA256)
		}
		stored, err := f.measure(ctx, f.path(s))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		s.exists = true
		unchallenged := s.Kind == KindSigned && len(s.want) == 0 && !f.hashes.contradict(s.Item, stored.SHA256) &&
			(f.first || s.file != nil && s.file.SHA256 == stored.SHA256)
		if unchallenged || slices.Contains(s.want, stored.SHA256) {
			s.accept(stored)
		}
	}
	return nil
}

// list asks for the envelope's documents, and makes slots for the new ones.
func (f *folder) list(ctx context.Context) (map[string]client.Document, error) {
	listed, err := f.client.ListEnvelopeDocuments(ctx, f.id)
	if err != nil && reasonFor(err) == ReasonFailed {
		return nil, err
	}
	documents := map[string]client.Document{}
	for _, d := range listed {
		documents[Item{DocumentID: d.ID}.key()] = d
	}

	added, taken := maps.Clone(documents), []string{ManifestName, CertificateName, AuditTrailName}
	for _, s := range f.signed {
		delete(added, s.key())
		taken = append(taken, s.Name)
	}
	// Sorted by id, every process gives the same names whatever order the API chose.
	keys := slices.Sorted(maps.Keys(added))
	given := make([]string, len(keys))
	for i, key := range keys {
		given[i] = added[key].Filename
	}
	known := len(f.signed)
	for i, name := range filenames.ForPDFs(given, taken...) {
		f.signed = append(f.signed, &slot{Item: Item{KindSigned, name, added[keys[i]].ID, given[i]}})
	}

	if want := max(int(f.envelope.DocumentCount), 1); len(f.signed) < want {
		f.unlisted = cmp.Or(err, fmt.Errorf("the API lists %d of %d documents: %w", len(f.signed), want, client.ErrNotReady))
	}
	for _, s := range f.signed[:known] {
		if _, ok := documents[s.key()]; !ok && !s.good {
			s.err = cmp.Or(err, fmt.Errorf("the API no longer lists the document: %w", client.ErrNotFound))
		}
	}
	return documents, f.inspect(ctx, f.signed[known:]...)
}

func (f *folder) manifest() *Manifest {
	m := &Manifest{FormatVersion: formatVersion, Envelope: summarize(f.id, f.envelope)}
	slices.SortFunc(f.signed, func(a, b *slot) int { return cmp.Compare(a.key(), b.key()) })
	for _, s := range f.slots() {
		if s.file != nil {
			m.Files = append(m.Files, *s.file)
		}
		if !s.good {
			m.Gaps = append(m.Gaps, Gap{s.Item, reasonFor(s.err)})
		}
	}
	if f.unlisted != nil {
		m.Gaps = append(m.Gaps, Gap{Item{Kind: KindSigned}, reasonFor(f.unlisted)})
	}
	return m
}

func (f *folder) checkNotOvertaken(ctx context.Context) error {
	hashes, err := f.loadHashes(ctx, f.id)
	if err != nil {
		return err
	}
	present, err := f.namesIn(ctx, f.id)
	if err != nil {
		return err
	}
	appeared := func(s *slot) bool { return present[s.Name] && !s.exists || errors.Is(s.err, errOvertaken) }
	if !maps.EqualFunc(hashes, f.hashes, slices.Equal) || slices.ContainsFunc(f.slots(), appeared) {
		return errOvertaken
	}
	return nil
}

func (f *folder) problems() (ps problems) {
	for _, s := range f.slots() {
		ps.add(f.id, s.Name, s.err)
	}
	ps.add(f.id, "", f.unlisted)
	return ps
}

func (f *folder) countFetched() (n int) {
	for _, s := range f.slots() {
		if s.fetched {
			n++
		}
	}
	return n
}
