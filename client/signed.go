package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

// A SignedDocument is a signed PDF that bb-sign holds. Get one from
// [Client.SignedDocuments].
type SignedDocument struct {
	ID string
	// Filename is the name given at upload, made safe on Linux, macOS and Windows, and
	// unique in its envelope.
	Filename string
	// SHA256 is the hash from the event. An event that was raised while the copies were
	// PREPARING has none, and text that is no hash counts as none. A download then needs an
	// intact seal, or else a second download that agrees.
	SHA256 string

	from *signedSource
}

type signedSource struct {
	c          *Client
	envelopeID string
	doc        *Document // fmt follows one pointer at most, so it never prints the links
}

// SignedDocuments returns the signed PDFs of a completed envelope, each with its hash
// from the event. Call it in the event's callback, and return its error.
//
// While bb-sign is still making the copies, the error is [ErrNotReady], and a later
// delivery of the event will find them; bb-sign tries for about 15 hours. If bb-sign has given up on sealing them, no
// delivery would, and failing each would in the end disable the webhook. So that is logged
// as an error, and those documents are left out; see [Envelope.StampFailure].
func (c *Client) SignedDocuments(ctx context.Context, e *events.EnvelopeCompleted) ([]SignedDocument, error) {
	const op = "SignedDocuments"
	if e == nil {
		return nil, failed(op, fmt.Errorf("%w: the event is nil", ErrInvalidArgument))
	}
	listed, err := c.ListEnvelopeDocuments(ctx, e.Envelope.ID)
	if err != nil {
		return nil, err
	}
	docs, err := c.pairWithEvent(ctx, listed, e)
	if err != nil {
		return nil, failed(op, err)
	}
	ready := slices.DeleteFunc(docs, func(d SignedDocument) bool { return errors.Is(whyNoSignedLink(*d.from.doc), ErrNotReady) })
	if len(ready) == len(listed) {
		return ready, nil
	}
	envelope, err := c.GetEnvelope(ctx, e.Envelope.ID)
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		envelope = unreadable.Partial
	} else if err != nil {
		return nil, err
	}
	if envelope.StampFailure == nil {
		return nil, failed(op, fmt.Errorf("%w: bb-sign is still making the signed copies", ErrNotReady))
	}
	c.logger().ErrorContext(ctx, "bb-sign could not seal a completed envelope, so it has no signed PDF to save: ask bb-sign's support",
		"envelope_id", e.Envelope.ID, "code", envelope.StampFailure.Code)
	return ready, nil
}

// pairWithEvent follows the event's order, which is the same at each delivery, so that
// two documents of one name never swap their numbers.
func (c *Client) pairWithEvent(ctx context.Context, listed []Document, e *events.EnvelopeCompleted) ([]SignedDocument, error) {
	places, hashes := map[string]int{}, map[string]string{}
	for i, d := range e.Documents {
		id := strings.ToLower(d.DocumentID)
		places[id], hashes[id] = i-len(e.Documents), confirm.Hash(d.SignedSHA256) // below 0, the place of any that the event lacks
		if hashes[id] == "" && d.SignedSHA256 != "" {
			c.logger().WarnContext(ctx, "bb-sign event has a hash that is not a SHA-256, so the file is checked without it", "envelope_id", e.Envelope.ID, "document_id", d.DocumentID)
		}
	}
	slices.SortStableFunc(listed, func(a, b Document) int {
		return cmp.Compare(places[strings.ToLower(a.ID)], places[strings.ToLower(b.ID)])
	})
	given := make([]string, len(listed))
	for i, d := range listed {
		given[i] = d.Filename
		delete(places, strings.ToLower(d.ID))
	}
	if len(listed) == 0 || len(places) > 0 {
		return nil, errors.New("bb-sign does not list all of the envelope's documents: check the credential's role in its workspace")
	}
	docs := make([]SignedDocument, len(listed))
	for i, name := range filenames.ForPDFs(given) {
		d := listed[i]
		docs[i] = SignedDocument{d.ID, name, hashes[strings.ToLower(d.ID)], &signedSource{c, strings.ToLower(e.Envelope.ID), &d}}
	}
	return docs, nil
}

// Save stores the PDF as dir/ENVELOPE-ID/Filename, private to its owner, and returns that
// path. The file appears whole and checked or not at all, and is on disk when Save
// returns. Save can be repeated, also by several processes at once, and a file that is
// there with the right SHA256 is not downloaded again. It never replaces a different file:
// that error matches [os.ErrExist].
func (d SignedDocument) Save(ctx context.Context, dir string) (path string, err error) {
	switch {
	case d.from == nil:
		err = errNotListed
	case dir == "":
		err = fmt.Errorf(`%w: the folder is empty: "." is the current one`, ErrInvalidArgument)
	case !filepath.IsLocal(d.Filename), filepath.Clean(d.Filename) == ".":
		err = fmt.Errorf("%w: Filename names no file in the envelope's folder", ErrInvalidArgument)
	default:
		path = filepath.Join(dir, d.from.envelopeID, d.Filename)
		err = d.save(ctx, dir, path)
	}
	if err != nil {
		return "", d.failed("Save", err)
	}
	return path, nil
}

func (d SignedDocument) save(ctx context.Context, dir, path string) error {
	if d.SHA256 != "" {
		switch saved, err := wholefile.Has(path, d.SHA256); {
		case errors.Is(err, wholefile.ErrDifferent):
			return fmt.Errorf("%w: it does not have bb-sign's hash, so it is damaged or not this document: move it away, and save again", err)
		case saved, err != nil:
			return err
		}
	}
	draft, err := wholefile.New(dir)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := d.fill(ctx, draft.File); err != nil {
		return err
	}
	return draft.Keep(path)
}

// Download writes the PDF to w and checks it, as [Client.DownloadSigned] does. After an
// error, discard what was written. A PDF with no SHA256 waits in the system's temporary
// folder until it is confirmed.
func (d SignedDocument) Download(ctx context.Context, w io.Writer) (got Download, err error) {
	switch {
	case d.from == nil:
		err = errNotListed
	case d.SHA256 != "", w == nil:
		got, err = d.stream(ctx, w)
	default:
		got, err = d.spool(ctx, w)
	}
	if err != nil {
		return Download{}, d.failed("Download", err)
	}
	return got, nil
}

var errNotListed = fmt.Errorf("%w: it is not from SignedDocuments", ErrInvalidArgument)

func (d SignedDocument) failed(op string, err error) error {
	return failed(op, fmt.Errorf("document %q: %w", d.ID, err))
}

func (d SignedDocument) stream(ctx context.Context, w io.Writer) (Download, error) {
	got, err := d.from.c.DownloadSigned(ctx, d.from.envelopeID, *d.from.doc, w, d.SHA256)
	return got, errors.Unwrap(err) // less the name of that method, which the user has not called
}

func (d SignedDocument) spool(ctx context.Context, w io.Writer) (Download, error) {
	draft, err := wholefile.New(os.TempDir())
	if err != nil {
		return Download{}, err
	}
	defer draft.Discard()
	got, err := d.fill(ctx, draft.File)
	if err == nil {
		_, err = io.Copy(w, io.NewSectionReader(draft, 0, got.Size))
	}
	return got, err
}

// fill leaves a checked PDF in an empty file.
func (d SignedDocument) fill(ctx context.Context, file *os.File) (Download, error) {
	if d.SHA256 != "" {
		return d.stream(ctx, file)
	}
	got, err := confirm.Download(file, func(w io.Writer) (int64, string, error) {
		got, err := d.stream(ctx, w)
		return got.Size, got.SHA256, err
	})
	if errors.Is(err, confirm.ErrDisagree) {
		err = fmt.Errorf("%w: %w", ErrHashMismatch, err)
	}
	if got.SealErr != nil {
		d.from.c.logger().WarnContext(ctx, "a signed PDF has no hash and no intact seal; it is taken because two downloads agree",
			"envelope_id", d.from.envelopeID, "document_id", d.ID, "seal", got.SealErr.Error())
	}
	return Download{got.Size, got.SHA256}, err
}
