package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
		if s.good || s.err != nil {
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

func (f *folder) downloadSigned(ctx context.Context, s *slot, doc client.Document) error {
	want := ""
	if hashes := slices.Compact(slices.Clone(s.want)); len(hashes) == 1 {
		want = hashes[0]
	}
	d := f.newDraft(ctx, f.path(s))
	got, err := f.client.DownloadSigned(ctx, f.id, doc, d, want)
	if err == nil && len(s.want) == 0 {
		err = f.checkNothingBetter(ctx, s)
	}
	return s.commit(d, got, err)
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

// commit stores the draft if its download succeeded and has a hash that bb-sign gave.
func (s *slot) commit(d draft, got client.Download, err error) error {
	if err == nil && len(s.want) > 0 && !slices.Contains(s.want, got.SHA256) {
		err = fmt.Errorf("%w: got %s, want %s", client.ErrHashMismatch, got.SHA256, strings.Join(s.want, " or "))
	}
	if err := d.end(err); err != nil {
		return err
	}
	s.accept(got)
	s.fetched = true
	return nil
}

// fetchEvidence asks for links only when it must, since that adds a line to the
// customer's audit trail. Asking for the status is free.
func (f *folder) fetchEvidence(ctx context.Context) {
	pair := [2]*slot{f.certificate, f.auditTrail}
	settled := func() bool { return pair[0].good && pair[1].good }
	if settled() {
		return
	}
	err := f.learnEvidenceHashes(ctx)
	if err != nil || settled() {
		for _, s := range pair {
			if !s.good {
				s.err = pendingIfNotReady(err)
			}
		}
		return
	}

	var drafts [2]draft
	var writers [2]io.Writer
	for i, s := range pair {
		if !s.good {
			drafts[i] = f.newDraft(ctx, f.path(s))
			writers[i] = drafts[i]
		}
	}
	got, err := f.client.DownloadEvidence(ctx, f.id, writers[0], writers[1])
	for i, content := range []client.Download{got.Certificate, got.AuditTrail} {
		if s := pair[i]; !s.good {
			s.err = s.commit(drafts[i], content, pendingIfNotReady(err))
		}
	}
}

// learnEvidenceHashes returns nil if the certificate is issued. The status then has
// hashes, by which a file that no manifest lists can turn out to be good.
func (f *folder) learnEvidenceHashes(ctx context.Context) error {
	status, err := f.client.GetEvidenceCertificate(ctx, f.id)
	if err != nil {
		return err
	}
	if status.Status != events.EvidenceStatusIssued {
		reason := map[events.EvidenceStatus]Reason{
			events.EvidenceStatusFailed:      ReasonCertificateFailed,
			events.EvidenceStatusUnavailable: ReasonCertificateUnavailable,
			events.EvidenceStatusExpired:     ReasonDeleted,
		}[status.Status]
		return because{cmp.Or(reason, ReasonCertificatePending), fmt.Errorf("the certificate's status is %q", status.Status)}
	}
	for s, hash := range map[*slot]string{f.certificate: status.SHA256, f.auditTrail: status.AuditTrailSHA256} {
		if len(s.want) == 0 && hash != "" {
			s.want = []string{strings.ToLower(hash)}
			if err := f.inspect(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func pendingIfNotReady(err error) error {
	if errors.Is(err, client.ErrNotReady) {
		return because{ReasonCertificatePending, err}
	}
	return err
}
