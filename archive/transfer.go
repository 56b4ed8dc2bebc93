package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// transfers carries out the decisions for one envelope's files.
type transfers struct {
	client   *client.Client
	holdings *holdings
	offer    offer
	now      time.Time
	insist   bool // ask for the evidence files however often that has failed
}

// A result is a download that is now in the folder, or else why there is none.
type result struct {
	download *File
	err      error
}

// forEachFile collects the results of work on a few files at once.
func forEachFile(entries []*entry, work func(*entry) (*File, error)) map[*entry]result {
	var mu sync.Mutex
	results := map[*entry]result{}
	fewAtOnce(entries, func(e *entry) {
		download, err := work(e)
		mu.Lock()
		defer mu.Unlock()
		results[e] = result{download, err}
	})
	return results
}

func needsDownload(e *entry) bool {
	action := decide(e.facts).action
	return action == fetch || action == repair
}

// run fetches the signed PDFs and, beside them, the evidence.
func (x transfers) run(ctx context.Context) map[*entry]result {
	signed := sync.OnceValue(func() map[*entry]result {
		return forEachFile(x.holdings.signed(), func(e *entry) (*File, error) {
			if needsDownload(e) {
				return x.fetchSigned(ctx, e)
			}
			if decide(e.facts).reason == ReasonArchived {
				return nil, x.restore(ctx, e)
			}
			return nil, nil
		})
	})
	go signed()
	results := map[*entry]result{}
	if evidence := slices.DeleteFunc(x.holdings.evidence(), func(e *entry) bool { return !needsDownload(e) }); len(evidence) > 0 {
		results = x.fetchEvidence(ctx, evidence, signed)
	}
	maps.Copy(results, signed())
	return results
}

func (x transfers) fetchSigned(ctx context.Context, e *entry) (*File, error) {
	var space scratch
	defer space.close()
	file, err := space.newFile()
	if err != nil {
		return nil, err
	}
	download := func(w io.Writer) (size int64, sha256 string, err error) {
		got, err := x.client.DownloadSigned(ctx, x.holdings.id, x.offer.documents[e.key()], space.metered(ctx, w))
		return got.Size, got.SHA256, err
	}
	found := File{Item: e.Item}
	if _, rank := e.trusted(); rank == EvidenceHash { // so one download is enough to judge
		if found.Size, found.SHA256, err = download(file); err != nil {
			return nil, err
		}
		return x.put(ctx, e, file, found)
	}

	got, err := confirm.Download(file, download)
	if errors.Is(err, confirm.ErrDisagree) {
		return nil, because{ReasonMismatch, err}
	} else if err != nil {
		return nil, err
	}
	found.Size, found.SHA256, found.ConfirmedBy = got.Size, got.SHA256, EvidenceTwoDownloads
	if found.Seal, err = describeSeal(got.Seal, got.SealErr); err != nil {
		return nil, err
	}
	if found.Seal.Intact {
		found.ConfirmedBy = EvidenceSeal
	}
	return x.put(ctx, e, file, found)
}

// put moves a download into the folder, if the rule admits it and it is not there already. It
// adds the seal to a PDF's description, if that lacks it.
func (x transfers) put(ctx context.Context, e *entry, file *os.File, found File) (_ *File, err error) {
	if !e.admits(found) {
		want, _ := e.trusted()
		return nil, fmt.Errorf("%w: got %s, where the archive has better evidence for %s", client.ErrHashMismatch, found.SHA256, strings.Join(want, " or "))
	}
	if found.Seal == (Seal{}) && found.Kind != KindAuditTrail {
		if found.Seal, err = describeSeal(seal.Inspect(file, found.Size)); err != nil {
			return nil, err
		}
	}
	if e.stored != nil && e.stored.SHA256 == found.SHA256 {
		return &found, nil
	}
	if err := x.holdings.folder.Put(ctx, e.Name, file); err != nil {
		return nil, err
	}
	return &found, nil
}

// restore asks for a file to be brought back from cold storage. It returns what to wait for.
func (x transfers) restore(ctx context.Context, e *entry) error {
	doc := x.offer.documents[e.key()]
	if doc.Signed != nil && doc.Signed.Availability == client.AvailabilityRestoreInProgress {
		return client.ErrArchived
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
