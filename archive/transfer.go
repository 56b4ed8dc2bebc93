package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
)

// transfers carries out the decisions for one envelope's files.
type transfers struct {
	client   *client.Client
	holdings *holdings
	offer    offer
	now      time.Time
	insist   bool // ask for the evidence files however often that has failed
}

// run leaves each task that had a download to make either fetched or decided anew.
func (x transfers) run(ctx context.Context, tasks []*task) {
	var signed, evidence []*task
	for _, t := range tasks {
		switch {
		case t.Kind != KindSigned && t.downloads():
			evidence = append(evidence, t)
		case t.downloads(), t.Kind == KindSigned && t.decision == decision{wait, ReasonArchived}:
			signed = append(signed, t)
		}
	}
	var signedDone sync.WaitGroup
	signedDone.Go(func() {
		_ = fewAtOnce(signed, func(t *task) error {
			if !t.downloads() {
				t.decideWith(x.restore(ctx, t))
			} else if err := x.fetchSigned(ctx, t); err != nil {
				t.decideWith(err)
			}
			return nil
		})
	})
	defer signedDone.Wait()
	if len(evidence) == 0 {
		return
	}

	var err error
	if earlier := x.holdings.records.Requests(x.now, layout.RequestWindow); earlier > 0 && !x.insist {
		signedDone.Wait()
		err = x.mayAskAgain(ctx, earlier, signed)
	}
	if err == nil {
		err = x.fetchEvidence(ctx, evidence)
	}
	for _, t := range evidence {
		if t.fetched == nil && t.downloads() {
			t.decideWith(err)
		}
	}
}

func (x transfers) fetchSigned(ctx context.Context, t *task) error {
	var space scratch
	defer space.close()
	file, err := space.newFile()
	if err != nil {
		return err
	}
	download := func(w io.Writer) (size int64, sha256 string, err error) {
		got, err := x.client.DownloadSigned(ctx, x.holdings.id, x.offer.documents[t.key()], space.metered(ctx, w))
		return got.Size, got.SHA256, err
	}
	if t.facts.rank == EvidenceHash {
		size, hash, err := download(file)
		if err != nil {
			return err
		}
		return x.putHashed(ctx, t, file, client.Download{Size: size, SHA256: hash}, "")
	}

	got, err := confirm.Download(file, download)
	if errors.Is(err, confirm.ErrDisagree) {
		return because{ReasonMismatch, err}
	} else if err != nil {
		return err
	}
	found := File{Item: t.Item, Size: got.Size, SHA256: got.SHA256}
	if found.Seal, err = describeSeal(got.Seal, got.SealErr); err != nil {
		return err
	}
	if found.Seal.Intact {
		return x.put(ctx, t, file, found.confirmedBy(EvidenceSeal))
	}
	return x.put(ctx, t, file, found.confirmedBy(EvidenceTwoDownloads))
}

// putHashed is put for a download that a hash will decide on, whose seal is read only to describe it.
func (x transfers) putHashed(ctx context.Context, t *task, file *os.File, got client.Download, by Evidence) error {
	seal, err := sealOf(t.Kind, io.NewSectionReader(file, 0, got.Size))
	if err != nil {
		return err
	}
	return x.put(ctx, t, file, File{Item: t.Item, Size: got.Size, SHA256: got.SHA256, Seal: seal}.confirmedBy(by))
}

// put moves a download into the folder, if the rule accepts it and it is not there already.
func (x transfers) put(ctx context.Context, t *task, file *os.File, found File) error {
	if !t.facts.accepts(found.SHA256, found.ConfirmedBy) {
		return mismatch(found.SHA256, t.facts.trusted)
	}
	if found.SHA256 != t.stored.SHA256 {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if err := x.holdings.folder.Put(ctx, t.Name, file); err != nil {
			return err
		}
	}
	t.fetched = &found
	return nil
}

// restore asks for a file to be brought back from cold storage. It returns what to wait for.
func (x transfers) restore(ctx context.Context, t *task) error {
	doc := x.offer.documents[t.key()]
	if doc.Signed != nil && doc.Signed.Availability == client.AvailabilityRestoreInProgress {
		return t.cause
	}
	restore, err := x.client.RestoreEnvelopeDocument(ctx, x.holdings.id, doc.ID, client.DocumentRestoreRequest{Kind: events.DocumentKindSigned})
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case refused && (refusal.Code == client.ErrorCodeRestoreLimitReached || refusal.Code == client.ErrorCodeQuotaExceeded), errors.Is(err, client.ErrNotFound):
		return because{ReasonArchived, err}
	case err != nil:
		return err
	case len(restore.Restores) == 0:
		return fmt.Errorf("%w: it has only just left cold storage", client.ErrNotReady)
	}
	return fmt.Errorf("%w; a restore was requested", client.ErrArchived)
}

// maxEvidenceRequests is how many lines failed downloads may add to an audit trail in a day.
const maxEvidenceRequests = 3

// mayAskAgain keeps failures from filling the customer's legal audit trail, to which each
// request for the evidence files adds a line. Downloading a signed PDF adds none, so that
// shows first whether downloads work again.
func (x transfers) mayAskAgain(ctx context.Context, earlier int, signed []*task) error {
	if earlier >= maxEvidenceRequests {
		return because{ReasonPostponed, fmt.Errorf("the evidence was asked for %d times within a day, and each adds a line to the audit trail", earlier)}
	}
	var err error
	if i := slices.IndexFunc(signed, func(t *task) bool { return t.facts.obstacle == ReasonFailed }); i >= 0 {
		err = signed[i].cause
	} else if !slices.ContainsFunc(signed, (*task).downloads) {
		err = x.tryStorage(ctx)
	}
	if err != nil {
		return because{ReasonFailed, fmt.Errorf("not asked for again until a signed PDF can be fetched: %w", err)}
	}
	return nil
}

// tryStorage downloads any one signed PDF, to nowhere. With none to download it returns nil.
func (x transfers) tryStorage(ctx context.Context) error {
	documents, err := x.client.ListEnvelopeDocuments(ctx, x.holdings.id)
	if i := slices.IndexFunc(documents, func(d client.Document) bool { return d.SignedURL != "" }); i >= 0 {
		_, err = x.client.DownloadSigned(ctx, x.holdings.id, documents[i], io.Discard)
	}
	return err
}

// fetchEvidence keeps a certificate that arrived even if the audit trail did not.
func (x transfers) fetchEvidence(ctx context.Context, tasks []*task) (err error) {
	var space scratch
	defer space.close()
	files, writers := map[Kind]*os.File{}, map[Kind]io.Writer{}
	for _, t := range tasks {
		if files[t.Kind], err = space.newFile(); err != nil {
			return err
		}
		writers[t.Kind] = space.metered(ctx, files[t.Kind])
	}
	if err := x.holdings.records.AddRequest(ctx, x.now); err != nil {
		return err
	}
	got, err := x.client.DownloadEvidence(ctx, x.holdings.id, writers[KindCertificate], writers[KindAuditTrail])
	arrived := map[Kind]client.Download{KindCertificate: got.Certificate, KindAuditTrail: got.AuditTrail}
	_ = fewAtOnce(tasks, func(t *task) error {
		if arrived[t.Kind].SHA256 == "" {
			return nil
		}
		// The client has checked it against the hash that came with its link.
		if err := x.putHashed(ctx, t, files[t.Kind], arrived[t.Kind], EvidenceHash); err != nil {
			t.decideWith(err)
		}
		return nil
	})
	return evidenceRefusal(err)
}
