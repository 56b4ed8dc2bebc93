package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// EvidenceDownload describes the two files of [Client.DownloadEvidence].
type EvidenceDownload struct {
	Certificate, AuditTrail Download
	// Audited is set, also with an error, if the call may have added an event to the audit trail.
	Audited bool
}

// DownloadEvidence fetches an envelope's evidence certificate and its audit trail, and
// writes each only once it has bb-sign's hash. A nil writer skips its file. If only the
// audit trail fails, the result describes the certificate.
//
// Asking for the links adds an event to the envelope's audit trail, so one call gets
// both files, and a damaged download is repeated from the same link.
// Unless the certificate is ISSUED, the error is [ErrNotReady].
func (c *Client) DownloadEvidence(ctx context.Context, envelopeID string, certificate, auditTrail io.Writer) (got EvidenceDownload, err error) {
	const op = "DownloadEvidence"
	if certificate == nil && auditTrail == nil {
		return EvidenceDownload{}, failed(op, fmt.Errorf("%w: both writers are nil", ErrInvalidArgument))
	}
	var links *EvidenceLinks
	var newUntil time.Time
	download := func(w io.Writer, choose func() link) (Download, error) {
		if w == nil {
			return Download{}, nil
		}
		return c.downloadChecked(ctx, op, w, func(fresh bool) (_ link, err error) {
			if fresh || links == nil {
				links, err = c.GetEvidenceLinks(ctx, envelopeID)
				if got.Audited = got.Audited || mayHaveBeenAudited(err); err != nil {
					return link{}, err
				}
				newUntil = time.Now().Add(time.Minute) // of the five that links last
			}
			if choose().sha256 == "" {
				return link{}, errors.New("the evidence links came without their hashes")
			}
			return choose(), nil
		})
	}
	if got.Certificate, err = download(certificate, func() link { return link{links.DownloadURL, links.SHA256, newUntil} }); err == nil {
		got.AuditTrail, err = download(auditTrail, func() link { return link{links.AuditTrailURL, links.AuditTrailSHA256, newUntil} })
	}
	return got, err
}

// mayHaveBeenAudited is false if a request for the links was never sent, or bb-sign itself
// refused it. A proxy's refusal may stand in place of bb-sign's answer.
func mayHaveBeenAudited(err error) bool {
	answer, answered := errors.AsType[*Error](err)
	return err == nil || errors.Is(err, ErrOutcomeUnknown) || answered && answer.origin == fromAPI && !answer.fromService
}

// downloadChecked holds a file in memory until it has the right hash, and tries three times.
func (c *Client) downloadChecked(ctx context.Context, op string, w io.Writer, getLink func(fresh bool) (link, error)) (got Download, err error) {
	var file evidenceBuffer
	for range 3 {
		file.Reset()
		if got, err = c.download(ctx, op, &file, getLink); !errors.Is(err, ErrHashMismatch) {
			break
		}
	}
	if err != nil {
		return Download{}, err
	}
	if _, err := file.WriteTo(w); err != nil {
		return Download{}, failed(op, fmt.Errorf("%w: %w", errWriting, err))
	}
	return got, nil
}

// An evidenceBuffer refuses to grow past the largest file that bb-sign takes.
type evidenceBuffer struct{ bytes.Buffer }

func (b *evidenceBuffer) Write(p []byte) (int, error) {
	if b.Len()+len(p) > MaxFileBytes {
		return 0, fmt.Errorf("an evidence file may have %d MiB at most", MaxFileBytes>>20)
	}
	return b.Buffer.Write(p)
}
