package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A file is a document's original or its signed copy.
type file struct {
	*storage.Object
	document      *document
	kind          events.DocumentKind
	restore       *wire.RestoreInProgress
	restoredUntil time.Time
}

// retention counts from completion, or else from creation. Only the files of a
// completed envelope go to cold storage.
func (s *Service) retention(e *envelope) wire.EnvelopeRetention {
	r := wire.EnvelopeRetention{DeletesAt: cmp.Or(e.completedAt, e.createdAt).Add(s.settings.DeleteAfter)}
	if e.isCompleted() && s.settings.ArchiveAfter > 0 {
		r.ArchivesAt = new(e.completedAt.Add(s.settings.ArchiveAfter))
	}
	return r
}

func (s *Service) isDeleted(e *envelope) bool {
	return !s.clock.Now().Before(s.retention(e).DeletesAt)
}

func (e *envelope) deleted() error {
	return wire.Refuse(http.StatusGone, wire.ErrorCodeDocumentDeleted, "the files of envelope %s are past their retention", e.id)
}

func (s *Service) availability(f *file) wire.Availability {
	now, e := s.clock.Now(), f.document.envelope
	switch archivesAt := s.retention(e).ArchivesAt; {
	case s.isDeleted(e):
		return wire.AvailabilityDeleted
	case archivesAt == nil || now.Before(*archivesAt):
		return wire.AvailabilityAvailable
	case f.restore != nil:
		return wire.AvailabilityRestoreInProgress
	case now.Before(f.restoredUntil):
		return wire.AvailabilityRestored
	}
	return wire.AvailabilityArchived
}

// availableUntil returns the end of a restored copy, and nil for any other file.
func (s *Service) availableUntil(f *file) *time.Time {
	if s.availability(f) != wire.AvailabilityRestored {
		return nil
	}
	return new(f.restoredUntil)
}

func (s *Service) describeFile(f *file) wire.DocumentFile {
	r, availability := s.retention(f.document.envelope), s.availability(f)
	return wire.DocumentFile{
		Availability: availability, Restorable: availability == wire.AvailabilityArchived,
		ArchivesAt: r.ArchivesAt, DeletesAt: r.DeletesAt, AvailableUntil: s.availableUntil(f),
	}
}
