package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// fetchEvidence asks for links only when it must, since that adds a line to the
// customer's audit trail. Asking for the status is free.
func (f *folder) fetchEvidence(ctx context.Context) {
	var err error
	for _, step := range []func(context.Context) error{f.learnEvidenceHashes, f.downloadEvidence} {
		if err == nil && (f.certificate.wanted() || f.auditTrail.wanted()) {
			err = step(ctx)
		}
	}
	if errors.Is(err, client.ErrNotReady) {
		err = because{ReasonCertificatePending, err}
	}
	for _, s := range []*slot{f.certificate, f.auditTrail} {
		if s.wanted() {
			s.err = err
		}
	}
}

// learnEvidenceHashes returns nil if the certificate is issued. The status then has
// hashes, by which a file that no manifest lists can turn out to be good, or a
// download to be pointless.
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
		switch hash = strings.ToLower(hash); {
		case s.good, hash == "":
		case len(s.want) > 0:
			s.err = s.checkHash(hash)
		default:
			s.want = []string{hash}
			s.err = f.inspect(ctx, s)
		}
	}
	return nil
}

// downloadEvidence keeps a certificate that arrived even if the audit trail did not.
func (f *folder) downloadEvidence(ctx context.Context) (err error) {
	pair := [2]*slot{f.certificate, f.auditTrail}
	var drafts [2]draft
	var writers [2]io.Writer
	for i, s := range pair {
		if s.wanted() {
			if drafts[i], err = f.newDraft(f.path(s)); err != nil {
				return err
			}
			defer drafts[i].discard()
			writers[i] = drafts[i]
		}
	}
	got, err := f.client.DownloadEvidence(ctx, f.id, writers[0], writers[1])
	for i, content := range []client.Download{got.Certificate, got.AuditTrail} {
		if content.SHA256 != "" {
			pair[i].err = pair[i].commit(ctx, drafts[i], content)
		}
	}
	return err
}
