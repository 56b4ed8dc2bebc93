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
	since         time.Time // when its retention began
	restore       *wire.RestoreInProgress
	restoredUntil time.Time
}

// deletesAt returns the end of the retention that began at a time: the first
// midnight UTC by which its whole length has passed.
func (s *Service) deletesAt(since time.Time) time.Time {
	return since.Add(s.settings.DeleteAfter + day - 1).Truncate(day)
}

// isDeleted reports whether the retention that began at a time has ended.
func (s *Service) isDeleted(since time.Time) bool {
	return !s.clock.Now().Before(s.deletesAt(since))
}

// retention is that of the signed copies, and counts from creation until there
// are any. Only the files of a completed envelope go to cold storage.
func (s *Service) retention(e *envelope) wire.EnvelopeRetention {
	r := wire.EnvelopeRetention{DeletesAt: s.deletesAt(cmp.Or(e.completedAt, e.createdAt))}
	if e.isCompleted() && s.settings.ArchiveAfter > 0 {
		r.ArchivesAt = new(e.completedAt.Add(s.settings.ArchiveAfter))
	}
	return r
}

func (e *envelope) deleted() error {
	return wire.Refuse(http.StatusGone, wire.ErrorCodeDocumentDeleted, "the files of envelope %s are past their retention", e.id)
}

func (s *Service) availability(f *file) wire.Availability {
	now, e := s.clock.Now(), f.document.envelope
	switch archivesAt := s.retention(e).ArchivesAt; {
	case s.isDeleted(f.since):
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
		ArchivesAt: r.ArchivesAt, DeletesAt: s.deletesAt(f.since), AvailableUntil: s.availableUntil(f),
	}
}
