package api

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	pdfType    = "application/pdf"
	uploadLife = day
	linkLife   = time.Hour
	hashSweep  = time.Hour
	// pdfHeaderReach is how far into a file PDF readers look for its header.
	pdfHeaderReach = 1024
)

type document struct {
	id, filename string
	envelope     *envelope // nil until attached
	original     *file
	signed       *file // nil until the copy is ready
	hashIsLate   bool
}

func (s *Service) newDocument(upload wire.File) (*document, error) {
	if start := upload.Content[:min(len(upload.Content), pdfHeaderReach)]; !bytes.Contains(start, []byte("%PDF-")) {
		return nil, wire.Invalid("file %q is not a PDF", upload.Name)
	}
	d := &document{id: uuid.NewString(), filename: cmp.Or(upload.Name, "document.pdf")}
	object := storage.NewObject(pdfType, func() []byte { return upload.Content })
	d.original = &file{Object: object, document: d, kind: events.DocumentKindOriginal, since: s.clock.Now()}
	return d, nil
}

// receive makes a document of a file that came through the API.
func (s *Service) receive(upload wire.File) (*document, error) {
	d, err := s.newDocument(upload)
	if err == nil && s.lateHashes > 0 {
		s.lateHashes--
		d.hashIsLate = true
		s.at(s.nextSweep(s.clock.Now(), hashSweep), func() { d.hashIsLate = false })
	}
	return d, err
}

// recordedHash returns the original's hash, or nil if the service has not recorded it yet.
func (d *document) recordedHash() *string {
	if d.hashIsLate {
		return nil
	}
	return new(d.original.SHA256())
}

func (s session) UploadDocument(_ wire.UploadDocumentParams, upload wire.File) (wire.UploadedDocument, error) {
	size, limit := int64(len(upload.Content)), s.settings.UploadLimit
	if s.uploadBytes+size > limit {
		refusal := wire.Refuse(http.StatusTooManyRequests, wire.ErrorCodeQuotaExceeded, "uploads that have joined no envelope may add up to %d bytes", limit)
		refusal.Quota = &wire.QuotaViolation{Dimension: "UNATTACHED_UPLOAD_BYTES", Limit: limit, Current: s.uploadBytes}
		return wire.UploadedDocument{}, refusal
	}
	d, err := s.receive(upload)
	if err != nil {
		return wire.UploadedDocument{}, err
	}
	s.uploads[d.id] = d
	s.uploadBytes += size
	s.after(uploadLife, func() { s.releaseUpload(d) })
	return wire.UploadedDocument{
		ID: d.id, Filename: d.filename, ContentType: pdfType, CreatedAt: d.original.since,
		SizeBytes: &size, OriginalSHA256: d.recordedHash(),
	}, nil
}

// releaseUpload takes d off the unattached uploads, if it is among them.
func (s *Service) releaseUpload(d *document) {
	if s.uploads[d.id] != nil {
		delete(s.uploads, d.id)
		s.uploadBytes -= int64(len(d.original.Content()))
	}
}

func (s session) UploadEnvelopeDocument(id string, upload wire.File) (wire.AttachedDocument, error) {
	e, err := s.writable(id, (*envelope).isDraft)
	if err != nil {
		return wire.AttachedDocument{}, err
	}
	d, err := s.receive(upload)
	if err != nil {
		return wire.AttachedDocument{}, err
	}
	s.attach(e, d)
	return wire.AttachedDocument{ID: d.id, Filename: d.filename, ContentType: pdfType, OriginalSHA256: d.recordedHash()}, nil
}

func (s *Service) findUploads(ids []string) ([]*document, error) {
	var found []*document
	for _, id := range ids {
		d, ok := s.uploads[strings.ToLower(id)]
		if !ok {
			return nil, wire.NotFound("upload %q does not exist, is over 24 hours old, or has joined an envelope", id)
		}
		if slices.Contains(found, d) {
			return nil, wire.Invalid("documentIds has %s twice", id)
		}
		found = append(found, d)
	}
	return found, nil
}

func (s *Service) attach(e *envelope, d *document) {
	s.releaseUpload(d)
	d.envelope, e.documents = e, append(e.documents, d)
}

func (s session) ListEnvelopeDocuments(id string) ([]wire.Document, error) {
	e, err := s.envelope(id)
	if err != nil {
		return nil, err
	}
	return each(e.documents, func(d *document) wire.Document {
		out := wire.Document{ID: d.id, Filename: d.filename, OriginalSHA256: d.recordedHash(), Original: s.describeFile(d.original)}
		if d.signed != nil {
			out.Signed = new(s.describeFile(d.signed))
		}
		if s.role >= Auditor {
			out.DownloadURL, out.SignedURL = orNull(s.link(d.original)), orNull(s.link(d.signed))
		}
		return out
	}), nil
}

// link returns a link to f, or nothing if it cannot be downloaded.
func (s session) link(f *file) string {
	if f == nil {
		return ""
	}
	if a := s.availability(f); a != wire.AvailabilityAvailable && a != wire.AvailabilityRestored {
		return ""
	}
	return s.storage + s.bucket.Link(f.Object, s.linkEnd(f.since, linkLife))
}

// linkEnd returns when a new link stops working, for a file whose retention began at a time.
func (s *Service) linkEnd(since time.Time, life time.Duration) time.Time {
	now := s.clock.Now()
	return now.Add(min(life, s.deletesAt(since).Sub(now)))
}
