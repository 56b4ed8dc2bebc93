package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	// RestoreTakes is the time from a request to its document.restored.
	RestoreTakes = 4 * time.Hour
	restoredLife = 7 * day
	maxRestores  = 50
)

func (s session) RestoreEnvelopeDocument(id, documentID string, req wire.DocumentRestoreRequest) (wire.RestoreResult, error) {
	e, err := s.envelope(id)
	if err != nil {
		return wire.RestoreResult{}, err
	}
	i := slices.IndexFunc(e.documents, func(d *document) bool { return d.id == documentID })
	if i < 0 {
		return wire.RestoreResult{}, wire.NotFound("envelope %s has no document %s", id, documentID)
	}
	switch req.Kind {
	case events.DocumentKindOriginal:
		return s.restore(e, e.documents[i].original)
	case events.DocumentKindSigned:
		return s.restore(e, e.documents[i].signed)
	}
	return wire.RestoreResult{}, wire.Invalid("kind must be ORIGINAL or SIGNED")
}

// restore starts or joins a restore for each of the files that needs one.
func (s *Service) restore(e *envelope, files ...*file) (wire.RestoreResult, error) {
	if slices.Contains(files, nil) {
		return wire.RestoreResult{}, wire.Refuse(http.StatusConflict, wire.ErrorCodeDocumentNotSigned, "envelope %s has no signed copies", e.id)
	}
	if slices.ContainsFunc(files, func(f *file) bool { return s.isDeleted(f.since) }) {
		return wire.RestoreResult{}, e.deleted()
	}
	archived := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return s.availability(f) != wire.AvailabilityArchived })
	if s.restoring+len(archived) > maxRestores {
		return wire.RestoreResult{}, wire.Refuse(http.StatusTooManyRequests, wire.ErrorCodeRestoreLimitReached, "%d restores may run at once", maxRestores)
	}
	for _, f := range archived {
		s.startRestore(f)
	}

	started := []wire.DocumentRestoreStarted{}
	for _, f := range files {
		if f.restore != nil {
			started = append(started, wire.DocumentRestoreStarted{
				RestoreID: f.restore.RestoreID, DocumentID: f.document.id, Kind: f.kind,
				AlreadyInProgress: !slices.Contains(archived, f),
			})
		}
	}
	if len(started) == 0 {
		return wire.RestoreResult{Restores: started, Availability: new(s.availability(files[0])), AvailableUntil: s.availableUntil(files[0])}, nil
	}
	return wire.RestoreResult{Restores: started, RequestID: new(uuid.NewString())}, nil
}

func (s *Service) startRestore(f *file) {
	f.restore = &wire.RestoreInProgress{RestoreID: uuid.NewString(), DocumentID: f.document.id, Kind: f.kind, RequestedAt: s.clock.Now()}
	s.restoring++
	s.after(RestoreTakes, func() { s.endRestore(f) })
}

func (s *Service) endRestore(f *file) {
	f.restore = nil
	s.restoring--
	e := f.document.envelope
	result := wire.WebhookEventRestoredDocument{ID: f.document.id, Kind: f.kind, Outcome: events.RestoreOutcomeFailed, DownloadPath: e.documentsPath()}
	switch {
	case s.isDeleted(f.since):
		result.Reason = new(events.RestoreFailureReasonDeleted)
	case e.mishaps.RestoreFails:
		e.mishaps.RestoreFails = false
		result.Reason = new(events.RestoreFailureReasonStorageError)
	default:
		f.restoredUntil = s.clock.Now().Add(restoredLife)
		result.Outcome, result.AvailableUntil = events.RestoreOutcomeRestored, new(f.restoredUntil)
	}
	data := e.eventData()
	data.Document = &result
	s.raise(events.TypeDocumentRestored, func() wire.WebhookEventData { return data })
}

func (e *envelope) restoresInProgress() *[]wire.RestoreInProgress {
	var running []wire.RestoreInProgress
	for _, d := range e.documents {
		for _, f := range []*file{d.original, d.signed} {
			if f != nil && f.restore != nil {
				running = append(running, *f.restore)
			}
		}
	}
	if running == nil {
		return nil
	}
	return &running
}
