package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	pdfType    = "application/pdf"
	uploadLife = day
	linkLife   = time.Hour
)

type document struct {
	id, filename string
	envelope     *envelope // nil until attached
	original     *file
	signed       *file // nil until the copy is ready
}

func newDocument(upload wire.File) (*document, error) {
	if !pdf.Is(upload.Content) {
		return nil, wire.Invalid("file %q is not a PDF", upload.Name)
	}
	d := &document{id: uuid.NewString(), filename: cmp.Or(upload.Name, "document.pdf")}
	d.original = &file{Object: storage.NewObject(upload.Content, pdfType), document: d, kind: events.DocumentKindOriginal}
	return d, nil
}

func (s session) UploadDocument(params wire.UploadDocumentParams, upload wire.File) (wire.UploadedDocument, error) {
	d, err := newDocument(upload)
	if err := cmp.Or(s.checkOrg(params.OrgID), err); err != nil {
		return wire.UploadedDocument{}, err
	}
	s.uploads[d.id] = d
	s.after(uploadLife, func() { delete(s.uploads, d.id) })
	return wire.UploadedDocument{
		ID: d.id, Filename: d.filename, ContentType: pdfType, CreatedAt: s.clock.Now(),
		SizeBytes: new(int64(len(upload.Content))), OriginalSHA256: &d.original.SHA256,
	}, nil
}

func (s session) UploadEnvelopeDocument(id string, upload wire.File) (wire.AttachedDocument, error) {
	e, err := s.writable(id, (*envelope).isDraft)
	if err != nil {
		return wire.AttachedDocument{}, err
	}
	d, err := newDocument(upload)
	if err != nil {
		return wire.AttachedDocument{}, err
	}
	s.attach(e, d)
	return wire.AttachedDocument{ID: d.id, Filename: d.filename, ContentType: pdfType, OriginalSHA256: &d.original.SHA256}, nil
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
	delete(s.uploads, d.id)
	d.envelope, e.documents = e, append(e.documents, d)
}

func (s session) ListEnvelopeDocuments(id string) ([]wire.Document, error) {
	e, err := s.envelope(id)
	if err != nil {
		return nil, err
	}
	return each(e.documents, func(d *document) wire.Document {
		out := wire.Document{ID: d.id, Filename: d.filename, OriginalSHA256: &d.original.SHA256, Original: s.describeFile(d.original)}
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
func (s *Service) link(f *file) string {
	if f == nil {
		return ""
	}
	if a := s.availability(f); a != wire.AvailabilityAvailable && a != wire.AvailabilityRestored {
		return ""
	}
	return s.bucket.Link(f.Object, s.linkEnd(f.document.envelope, linkLife))
}

// linkEnd returns when a new link to a file of e stops working.
func (s *Service) linkEnd(e *envelope, life time.Duration) time.Time {
	now := s.clock.Now()
	return now.Add(min(life, s.retention(e).DeletesAt.Sub(now)))
}
