package client

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
)

// Download describes the bytes that a download wrote.
type Download struct {
	Size   int64
	SHA256 string // in lower-case hex
}

// DownloadSigned streams the signed copy of doc, an element of
// [Client.ListEnvelopeDocuments], to w. It resumes after a cut and replaces an
// expired link. After any error, discard what was written. A doc with no more than
// an event gives, such as its ID, is looked up first.
//
// Pass the document's SignedSHA256 from an event, since no API call
// gives it, and a file that differs gives [ErrHashMismatch]. With no hash, the file is only
// known to be whole and a PDF. [Client.SignedDocuments] checks it either way.
//
// When there is no link, the error is [ErrNotReady], [ErrArchived], [ErrDeleted] or
// [ErrNotPermitted].
func (c *Client) DownloadSigned(ctx context.Context, envelopeID string, doc Document, w io.Writer, wantSHA256 ...string) (Download, error) {
	const op = "DownloadSigned"
	if len(wantSHA256) > 1 {
		return Download{}, failed(op, fmt.Errorf("%w: a file has one hash, not %d", ErrInvalidArgument, len(wantSHA256)))
	}
	return c.downloadDocument(ctx, op, envelopeID, doc, w, func(d Document) (link, error) {
		return link{url: d.SignedURL, sha256: strings.Join(wantSHA256, "")}, whyNoSignedLink(d)
	})
}

// DownloadOriginal streams the file that was uploaded as doc to w, as
// [Client.DownloadSigned] does, and checks it against doc.OriginalSHA256.
func (c *Client) DownloadOriginal(ctx context.Context, envelopeID string, doc Document, w io.Writer) (Download, error) {
	return c.downloadDocument(ctx, "DownloadOriginal", envelopeID, doc, w, func(d Document) (link, error) {
		return link{url: d.DownloadURL, sha256: d.OriginalSHA256}, whyNoLink(d.DownloadURL, &d.Original)
	})
}

func (c *Client) downloadDocument(ctx context.Context, op, envelopeID string, doc Document, w io.Writer, choose func(Document) (link, error)) (Download, error) {
	var args request
	args.checkID("envelopeID", envelopeID)
	if w == nil {
		args.refuse("the writer is nil")
	}
	if args.err != nil {
		return Download{}, failed(op, args.err)
	}
	return c.download(ctx, op, w, func(fresh bool) (link, error) {
		listed := doc.DownloadURL != "" || doc.SignedURL != "" || doc.Signed != nil || doc.Original.Availability != ""
		if listed && !fresh {
			return choose(doc)
		}
		docs, err := c.ListEnvelopeDocuments(ctx, envelopeID)
		if err != nil {
			return link{}, err
		}
		i := slices.IndexFunc(docs, func(d Document) bool { return strings.EqualFold(d.ID, doc.ID) })
		if i < 0 {
			return link{}, fmt.Errorf("the document is not in the envelope: %w", ErrNotFound)
		}
		return choose(docs[i])
	})
}

func whyNoSignedLink(d Document) error {
	err := whyNoLink(d.SignedURL, d.Signed)
	if errors.Is(err, ErrNotPermitted) && d.DownloadURL != "" {
		err = ErrNotReady // the link to the original shows that we may download
	}
	if errors.Is(err, ErrNotReady) && d.Original.Availability == AvailabilityDeleted {
		err = ErrDeleted
	}
	return err
}

func whyNoLink(url string, file *DocumentFile) error {
	if url != "" {
		return nil
	}
	if file != nil {
		switch file.Availability {
		case AvailabilityArchived, AvailabilityRestoreInProgress:
			return ErrArchived
		case AvailabilityDeleted:
			return ErrDeleted
		case AvailabilityAvailable, AvailabilityRestored:
			return fmt.Errorf("%w: downloads need the auditor role or above", ErrNotPermitted)
		}
	}
	return ErrNotReady
}

// A link is a presigned URL and, if known, the hash of the file behind it.
type link struct {
	url, sha256 string
	// newUntil is set for a link that costs a line in the audit trail. Before then it
	// cannot have expired, so if storage refuses it, another would not help.
	newUntil time.Time
}

// download fetches one file. getLink is asked for a fresh link when storage refuses
// the last one.
func (c *Client) download(ctx context.Context, op string, w io.Writer, getLink func(fresh bool) (link, error)) (_ Download, err error) {
	l, err := getLink(false)
	if err != nil {
		return Download{}, failed(op, err)
	}
	want := confirm.Hash(l.sha256)
	if want == "" && strings.TrimSpace(l.sha256) != "" {
		return Download{}, failed(op, fmt.Errorf("%w: the expected SHA-256 is not 64 hex digits", ErrInvalidArgument))
	}

	t := &transfer{c: c, w: w, hash: sha256.New(), want: want, total: unknownSize}
	ctx, done := c.trace.call(ctx, op)
	defer func() { done(t.status, err) }()
	retrier, refreshed := c.newRetrier(op), false
	for {
		before := t.size
		if err = t.attempt(ctx, l.url); err == nil {
			break
		}
		if t.size > before { // progress earns new retries
			retrier, refreshed = c.newRetrier(op), false
		}
		if linkRefused(err) && !refreshed && time.Now().After(l.newUntil) {
			refreshed = true
			c.trace.retry(ctx, op)
			l, err = getLink(true)
		} else {
			err = retrier.wait(ctx, err)
		}
		if err != nil {
			return Download{}, failed(op, err)
		}
	}

	got := t.sum()
	if want != "" && got != want {
		return Download{}, failed(op, fmt.Errorf("%w: got %s, want %s", ErrHashMismatch, got, want))
	}
	return Download{Size: t.size, SHA256: got}, nil
}

// linkRefused takes any lasting 4xx for an expired link, since bb-sign does not say
// what one answers.
func linkRefused(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.origin == fromStorage && e.StatusCode/100 == 4 && !e.temporary()
}
