package bbsigntest

import (
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/clock"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A story takes a sample envelope through a private service with no HTTP in front,
// so that [NewEvent] returns what a [Server] would deliver.
type story struct {
	clock      *clock.Clock
	service    *api.Service
	envelopeID string
}

// A plot leads from a sent envelope to an event.
type plot struct {
	lasts time.Duration // the story begins this long ago, so that the event is recent
	play  func(*story) error
}

var plots = map[events.Type]plot{
	events.TypeEnvelopeSent:           {0, nothing},
	events.TypeSignerViewed:           {0, (*story).complete},
	events.TypeSignerSigned:           {0, (*story).complete},
	events.TypeEnvelopeCompleted:      {0, (*story).complete},
	events.TypeEnvelopeCancelled:      {0, (*story).cancel},
	events.TypeEnvelopeExpired:        {expiresAfter + 5*time.Minute, nothing},
	events.TypeEnvelopeEvidenceIssued: {certificateTakes, (*story).certifyLate},
	events.TypeDocumentRestored:       {restoredAfter + api.RestoreTakes, (*story).restore},
}

const (
	expiresAfter     = 7 * 24 * time.Hour
	certificateTakes = 3 * time.Hour
	restoredAfter    = 100 * 24 * time.Hour
)

// enact returns the first event of a known type in the story of sample.
func enact(t events.Type, sample Sample) (wire.WebhookEvent, error) {
	p, ok := plots[t]
	if !ok {
		return wire.WebhookEvent{}, fmt.Errorf("the emulator cannot raise %s yet: raise it in bbsigntest/internal/api, and add it to plots in bbsigntest/story.go", t)
	}
	s := &story{clock: clock.New(-p.lasts)}
	if t == events.TypeEnvelopeExpired {
		if sample.ExpiresAt.IsZero() {
			sample.ExpiresAt = s.clock.Now().Add(expiresAfter)
		}
		s.clock = clock.New(time.Until(sample.ExpiresAt) - expiresAfter)
	}
	defer s.clock.Stop()

	var raised []wire.WebhookEvent
	settings := api.DefaultSettings()
	settings.Seal = func(file []byte, _ time.Time) []byte { return file } // nobody can download these files
	s.service = api.NewService(settings, s.clock, storage.New(s.clock.Now), func(_ events.Type, build func() wire.WebhookEvent) {
		raised = append(raised, build())
	})
	sample.Draft = false
	var err error
	if s.envelopeID, err = sample.seed(s.service); err != nil {
		return wire.WebhookEvent{}, err
	}
	if err := p.play(s); err != nil {
		return wire.WebhookEvent{}, err
	}
	s.wait(p.lasts)
	for _, event := range raised {
		if event.Type == t {
			return event, nil
		}
	}
	return wire.WebhookEvent{}, fmt.Errorf("the sample does not lead to %s", t)
}

func nothing(*story) error { return nil }

func (s *story) wait(d time.Duration) { s.clock.Advance(d, func() {}) }

func (s *story) complete() error { return s.service.SignAll(s.envelopeID) }

func (s *story) cancel() error {
	return s.service.Do(func(ops wire.Operations) error { return ops.CancelEnvelope(s.envelopeID) })
}

func (s *story) certifyLate() error {
	if err := s.service.SpoilCompletion(s.envelopeID, func(m *api.Mishaps) { m.CertificateDelay = certificateTakes }); err != nil {
		return err
	}
	return s.complete()
}

func (s *story) restore() error {
	if err := s.complete(); err != nil {
		return err
	}
	s.wait(restoredAfter)
	return s.service.Do(func(ops wire.Operations) error {
		documents, err := ops.ListEnvelopeDocuments(s.envelopeID)
		if err == nil {
			_, err = ops.RestoreEnvelopeDocument(s.envelopeID, documents[0].ID, wire.DocumentRestoreRequest{Kind: events.DocumentKindSigned})
		}
		return err
	})
}
