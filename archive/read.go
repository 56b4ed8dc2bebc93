package archive

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// Manifest returns an envelope's manifest, or an error that is [fs.ErrNotExist]. Where the
// stored one is lost or disagrees with the archive's records, it follows those, and a file that
// is gone from the folder is a gap. It neither hashes the files nor calls bb-sign.
func (a *Archive) Manifest(ctx context.Context, envelopeID string) (*Manifest, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return nil, err
	}
	h, err := a.recallWithManifest(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("archive: envelope %s: %w", id, err)
	}
	return h.rebuilt(), nil
}

// recallWithManifest fails unless there is a manifest, or a receipt to make one from.
func (a *Archive) recallWithManifest(ctx context.Context, id string) (*holdings, error) {
	h, err := recall(ctx, a.layout, id)
	switch {
	case err != nil:
		return nil, err
	case h.hasSummary():
		return h, nil
	case errors.Is(h.manifestErr, fs.ErrNotExist):
		return nil, because{ReasonMissing, h.manifestErr}
	}
	return nil, because{ReasonAltered, h.manifestErr}
}

// Open returns the content of a file in an envelope's folder, or an error that is
// [fs.ErrNotExist]. The name is that of a [File], or [ManifestName].
//
// The content is hashed as it is read. If the file has been altered, the reader holds back
// its last bytes and returns an error that is [client.ErrHashMismatch].
func (a *Archive) Open(ctx context.Context, envelopeID, name string) (io.ReadCloser, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return nil, err
	}
	h, err := recall(ctx, a.layout, id)
	if err != nil {
		return nil, fmt.Errorf("archive: envelope %s: %w", id, err)
	}
	if name == ManifestName {
		return h.folder.Open(ctx, name)
	}
	for _, e := range h.entries {
		if file := e.wanted(); file != nil && layout.SameName(e.Name, name) {
			return h.open(ctx, *file)
		}
	}
	return nil, fmt.Errorf("archive: envelope %s has no file %q: %w", id, name, fs.ErrNotExist)
}

var errAltered = because{ReasonAltered, fmt.Errorf("archive: the stored file has been altered: %w", client.ErrHashMismatch)}

// open returns a reader that holds a stored file to its description.
func (h *holdings) open(ctx context.Context, file File) (io.ReadCloser, error) {
	content, err := h.folder.Open(ctx, file.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, because{ReasonMissing, err}
	} else if err != nil {
		return nil, err
	}
	return &checkedFile{Closer: content, source: bufio.NewReader(content), hash: sha256.New(), left: file.Size, want: file.SHA256}, nil
}

// A checkedFile judges its content before it hands over the last bytes, since a caller that
// knows the size, such as an HTTP response with a length, never reads on to the end.
type checkedFile struct {
	io.Closer
	source *bufio.Reader
	hash   hash.Hash
	left   int64
	want   string
	end    error // what every further Read returns
}

func (f *checkedFile) Read(p []byte) (int, error) {
	if f.end != nil {
		return 0, f.end
	}
	n, err := f.source.Read(p)
	f.hash.Write(p[:n])
	f.left -= int64(n)
	if err == nil {
		_, err = f.source.Peek(1)
	}
	if err == nil && f.left > 0 {
		return n, nil
	}
	if err == nil || errors.Is(err, io.EOF) {
		if tooLong := err == nil; !tooLong && hex.EncodeToString(f.hash.Sum(nil)) == f.want {
			f.end = io.EOF
			return n, nil
		}
		err = errAltered
	}
	f.end = err
	return 0, err
}
