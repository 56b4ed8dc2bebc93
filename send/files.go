package send

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// MaxUnattachedBytes is how much an organization may have uploaded that has not joined
// an envelope yet. It is therefore also the most that a contract's files may add up to.
const MaxUnattachedBytes = 500 << 20

const (
	// pdfHeaderWithin is how far into a file PDF readers look for its header.
	pdfHeaderWithin = 1024
	uploadsAtOnce   = 4
)

// A document is a file that has been read through once.
type document struct {
	name    string
	content io.ReadSeeker
	size    int64
	sha256  string
}

func checkFiles(files []File, problems *Problems) []document {
	if len(files) == 0 {
		problems.add("Files", errors.New("there is no file"))
	}
	documents := make([]document, len(files))
	for i, f := range files {
		name, err := tidyLine(f.Name)
		problems.add(fmt.Sprintf("Files[%d].Name", i), err)
		documents[i] = document{name: name, content: f.Content}
		problems.add(fmt.Sprintf("Files[%d]", i), documents[i].measure())
	}
	if size := totalSize(documents); size > MaxUnattachedBytes {
		problems.add("Files", fmt.Errorf("they have %d bytes, and bb-sign takes 500 MB at most", size))
	}
	return documents
}

func totalSize(documents []document) (size int64) {
	for _, d := range documents {
		size += d.size
	}
	return size
}

// open reads at most limit bytes from the start, if it can without moving the caller's reader.
func (d *document) open(limit int64) (io.Reader, error) {
	if at, ok := d.content.(io.ReaderAt); ok {
		return io.NewSectionReader(at, 0, limit), nil
	}
	_, err := d.content.Seek(0, io.SeekStart)
	return d.content, err
}

func (d *document) measure() error {
	if d.content == nil {
		return errors.New("its Content is nil")
	}
	source, err := d.open(client.MaxFileBytes + 1)
	if err != nil {
		return err
	}
	r := bufio.NewReader(io.LimitReader(source, client.MaxFileBytes+1))
	start, err := r.Peek(pdfHeaderWithin)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(start) == 0:
		return errors.New("it is empty")
	case !bytes.Contains(start, []byte("%PDF-")):
		return errors.New("it is not a PDF, which starts with %PDF-: export it as one")
	}
	hash := sha256.New()
	if d.size, err = io.Copy(hash, r); err != nil {
		return err
	}
	if d.size > client.MaxFileBytes {
		return fmt.Errorf("it is too large: bb-sign takes 50 MB (%d bytes) at most", client.MaxFileBytes)
	}
	d.sha256 = hex.EncodeToString(hash.Sum(nil))
	return nil
}

func (d *document) upload(ctx context.Context, c *client.Client) (*client.UploadedDocument, error) {
	source, err := d.open(d.size)
	if err != nil {
		return nil, err
	}
	uploaded, err := c.UploadDocument(ctx, d.name, source)
	if err == nil && uploaded.OriginalSHA256 != "" && !strings.EqualFold(uploaded.OriginalSHA256, d.sha256) {
		return nil, errors.New("bb-sign got other bytes than were checked: the file changed meanwhile")
	}
	return uploaded, err
}

// uploads are a contract's files at bb-sign.
type uploads struct {
	IDs []string `json:"ids"`
	// At is when the first arrived, by bb-sign's clock.
	At time.Time `json:"at"`
}

func uploadAll(ctx context.Context, c *client.Client, documents []document) (*uploads, error) {
	ids, times := make([]string, len(documents)), make([]time.Time, len(documents))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(uploadsAtOnce)
	for i, d := range documents {
		group.Go(func() error {
			uploaded, err := d.upload(ctx, c)
			if err != nil {
				return fmt.Errorf("uploading %q: %w", d.name, err)
			}
			ids[i], times[i] = uploaded.ID, uploaded.CreatedAt
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &uploads{IDs: ids, At: slices.MinFunc(times, time.Time.Compare)}, nil
}
