package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const transfersPerEnvelope = 4

// fetchMissing leaves each slot either good or with an error.
func (f *folder) fetchMissing(ctx context.Context, documents map[string]client.Document) {
	// An envelope from the list, or from before the sealing, may not show its failure.
	sealFailure := sync.OnceValue(func() *client.EnvelopeStampFailure {
		if latest, err := f.client.GetEnvelope(ctx, f.id); err == nil {
			return latest.StampFailure
		}
		return f.envelope.StampFailure
	})

	var transfers errgroup.Group
	transfers.SetLimit(transfersPerEnvelope)
	transfers.Go(func() error {
		f.fetchEvidence(ctx)
		return nil
	})
	for _, s := range f.signed {
		if !s.wanted() {
			continue
		}
		transfers.Go(func() error {
			s.err = f.fetchSigned(ctx, s, documents[s.key()])
			if errors.Is(s.err, client.ErrNotReady) && sealFailure() != nil {
				s.err = because{ReasonSealFailed, fmt.Errorf("bb-sign could not seal the document (%q): ask its support", sealFailure().Code)}
			}
			return nil
		})
	}
	_ = transfers.Wait() // the errors are in the slots
}

func (f *folder) fetchSigned(ctx context.Context, s *slot, doc client.Document) error {
	err := f.downloadSigned(ctx, s, doc)
	restoring := doc.Signed != nil && doc.Signed.Availability == client.AvailabilityRestoreInProgress
	if !errors.Is(err, client.ErrArchived) || restoring {
		return err
	}
	restore, err := f.client.RestoreEnvelopeDocument(ctx, f.id, doc.ID, client.DocumentRestoreRequest{Kind: events.DocumentKindSigned})
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case refused && (refusal.Code == client.ErrorCodeRestoreLimitReached || refusal.Code == client.ErrorCodeQuotaExceeded), errors.Is(err, client.ErrNotFound):
		return because{ReasonArchived, err}
	case err != nil:
		return err
	case len(restore.Restores) > 0:
		return fmt.Errorf("%w; a restore was requested", client.ErrArchived)
	}
	return f.downloadSigned(ctx, s, client.Document{ID: doc.ID}) // it needed none after all
}

var errDiffers = fmt.Errorf("%w: it differs from the copy that was downloaded before", client.ErrHashMismatch)

// downloadSigned has only earlier downloads to judge an unconfirmed file by. One that
// differs from the manifest's is taken only if a second download agrees with it.
func (f *folder) downloadSigned(ctx context.Context, s *slot, doc client.Document) error {
	var earlier []string
	if len(s.want) == 0 && s.file != nil && !f.hashes.contradict(s.Item, s.file.SHA256) {
		earlier = []string{s.file.SHA256}
	}
	hash, err := f.downloadSignedOnce(ctx, s, doc, earlier)
	if errors.Is(err, errDiffers) {
		_, err = f.downloadSignedOnce(ctx, s, doc, append(earlier, hash))
	}
	return err
}

func (f *folder) downloadSignedOnce(ctx context.Context, s *slot, doc client.Document, earlier []string) (hash string, err error) {
	want := ""
	if hashes := slices.Compact(slices.Clone(s.want)); len(hashes) == 1 {
		want = hashes[0]
	}
	d, err := f.newDraft(f.path(s))
	if err != nil {
		return "", err
	}
	defer d.discard()
	got, err := f.client.DownloadSigned(ctx, f.id, doc, d, want)
	switch {
	case err != nil, len(s.want) > 0:
	case f.hashes.contradict(s.Item, got.SHA256):
		err = errDisowned
	case len(earlier) > 0 && !slices.Contains(earlier, got.SHA256):
		err = errDiffers
	default:
		err = f.checkNothingBetter(ctx, s)
	}
	if err == nil {
		err = s.commit(ctx, d, got)
	}
	return got.SHA256, err
}

// checkNothingBetter keeps an unconfirmed download from replacing a file that
// another process has stored or learnt the hash of meanwhile.
func (f *folder) checkNothingBetter(ctx context.Context, s *slot) error {
	hashes, err := f.loadHashes(ctx, f.id)
	if err != nil {
		return err
	}
	if len(hashes[s.key()]) > 0 {
		return errOvertaken
	}
	if s.exists {
		return nil
	}
	if _, err = f.measure(ctx, f.path(s)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, errOvertaken)
}

// commit stores a download, if it has a hash that bb-sign gave.
func (s *slot) commit(ctx context.Context, d draft, got client.Download) error {
	if err := s.checkHash(got.SHA256); err != nil {
		return err
	}
	if err := d.commit(ctx); err != nil {
		return err
	}
	s.accept(got)
	s.fetched = true
	return nil
}

func (s *slot) checkHash(hash string) error {
	if len(s.want) > 0 && !slices.Contains(s.want, hash) {
		return fmt.Errorf("%w: got %s, want %s", client.ErrHashMismatch, hash, strings.Join(s.want, " or "))
	}
	return nil
}
