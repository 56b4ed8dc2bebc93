package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// fewAtOnce works on the files of one envelope, four at a time.
func fewAtOnce(entries []*entry, work func(*entry)) {
	var workers errgroup.Group
	workers.SetLimit(4)
	for _, e := range entries {
		workers.Go(func() error {
			work(e)
			return nil
		})
	}
	_ = workers.Wait() // it has no error to give
}

// measure reads the stored files that have a name and have not been read yet. It also reads the
// seal of a PDF that may stay and is on no receipt, if needsSeal says so of its standing.
func (h *holdings) measure(ctx context.Context, needsSeal func(standing) bool) {
	fewAtOnce(h.all(), func(e *entry) {
		if e.stored != nil || e.unread != nil || !h.folder.Has(e.Name) {
			return
		}
		open := func() (io.ReadCloser, error) { return h.folder.Open(ctx, e.Name) }
		var err error
		if e.stored, err = hashOf(e.Item, open); err == nil {
			_, described := e.keptAs(e.stored.SHA256)
			if standing := assess(e.facts).standing; !described && standing != damaged && needsSeal(standing) {
				e.stored.Seal, err = sealOfStored(ctx, *e.stored, open)
			}
		}
		if err != nil {
			e.stored = nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			e.unread = because{ReasonFailed, fmt.Errorf("the stored file cannot be read; if that lasts, move it away, and it is fetched again: %w", err)}
		}
	})
}

func hashOf(item Item, open func() (io.ReadCloser, error)) (*File, error) {
	content, err := open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	return &File{Item: item, Size: size, SHA256: fmt.Sprintf("%x", hash.Sum(nil))}, err
}

func sealOfStored(ctx context.Context, file File, open func() (io.ReadCloser, error)) (Seal, error) {
	if file.Kind == KindAuditTrail {
		return Seal{}, nil
	}
	var space scratch
	defer space.close()
	content, err := space.copyOf(ctx, file.Size, open)
	if err != nil {
		return Seal{}, err
	}
	return describeSeal(seal.Inspect(content, content.Size()))
}

// describeSeal takes the results of seal.Inspect. Its error is a failure to read the file.
func describeSeal(s *seal.Seal, err error) (Seal, error) {
	switch {
	case err == nil:
		fingerprint := fmt.Sprintf("%x", sha256.Sum256(s.Certificate.Raw))
		return Seal{Intact: true, Sealer: s.Certificate.Subject.String(), CertificateSHA256: fingerprint, SealedAt: s.SealedAt.UTC()}, nil
	case errors.Is(err, seal.ErrNone), errors.Is(err, seal.ErrBroken), errors.Is(err, seal.ErrChangedAfter):
		return Seal{Problem: err.Error()}, nil
	}
	return Seal{}, err
}
