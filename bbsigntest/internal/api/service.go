// Package api is the emulator's state and rules, and the HTTP API in front of them.
package api

import (
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/clock"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const day = 24 * time.Hour

// Settings is what an organization chooses.
type Settings struct {
	// ArchiveAfter and DeleteAfter are the retention schedule.
	ArchiveAfter, DeleteAfter time.Duration
	// Workspaces names those that exist beside General.
	Workspaces []string
	// LabelKeys are those that an administrator has created.
	LabelKeys []string
	// UploadLimit is how many bytes of uploads may be without an envelope.
	UploadLimit int64
	// Seal signs a PDF in the organization's name.
	Seal func(file []byte, at time.Time) []byte
}

// DefaultSettings returns those of a new organization.
func DefaultSettings() Settings {
	return Settings{ArchiveAfter: 90 * day, DeleteAfter: 365 * day, UploadLimit: 500 << 20, Seal: pdf.Seal}
}

// A Publisher takes an event. It calls build before it returns, and only if someone
// wants the event: a completion holds hashes, for which the files must be sealed.
type Publisher func(t wire.Type, build func() wire.WebhookEvent)

// A Service is one organization's bb-sign. Its exported methods take the lock, and
// are safe for concurrent use; all other code runs with the lock held.
type Service struct {
	settings Settings
	clock    *clock.Clock
	bucket   *storage.Bucket
	publish  Publisher
	started  time.Time
	orgID    string

	mu          sync.Mutex
	workspaces  []wire.WorkspaceSummary // General first
	envelopes   map[string]*envelope
	timeline    []*envelope          // by creation
	uploads     map[string]*document // those with no envelope yet
	uploadBytes int64                // their sizes, added up
	labelKeys   map[string]bool
	links       map[string]*signer // by token
	restoring   int
	signings    window
	fileChecks  window

	dropUnknownLabels bool
	lateHashes        int // how many of the next uploads get their hash late
}

// NewService returns an empty service. It calls publish with the lock held.
func NewService(settings Settings, c *clock.Clock, bucket *storage.Bucket, publish Publisher) *Service {
	s := &Service{
		settings: settings, clock: c, bucket: bucket, publish: publish,
		started: c.Now(), orgID: uuid.NewString(),
		envelopes: map[string]*envelope{}, uploads: map[string]*document{},
		links: map[string]*signer{}, labelKeys: map[string]bool{},
		signings:   window{limit: 30, length: time.Minute},
		fileChecks: window{limit: 10, length: time.Minute},
	}
	s.addWorkspace("General")
	for _, name := range settings.Workspaces {
		s.addWorkspace(name)
	}
	for _, key := range settings.LabelKeys {
		s.defineLabelKey(key)
	}
	return s
}

// A session is the service as one caller sees it.
type session struct {
	*Service
	role    Role
	storage string // the origin of the links that the caller gets
}

func (s session) run(call wire.Call) (wire.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return call(s)
}

// after runs f with the lock held once d has passed, which for zero is at once.
func (s *Service) after(d time.Duration, f func()) {
	if d <= 0 {
		f()
		return
	}
	s.at(s.clock.Now().Add(d), f)
}

// at runs f at the given time, with the lock held.
func (s *Service) at(due time.Time, f func()) {
	s.clock.At(due, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		f()
	})
}

// nextSweep returns when a periodic job first runs after t. Periods count from the
// start of the service, so that no test depends on the time of day.
func (s *Service) nextSweep(t time.Time, period time.Duration) time.Time {
	phase := s.started.Sub(s.started.Truncate(period))
	return t.Add(-phase).Truncate(period).Add(phase + period)
}

func wrongState(format string, args ...any) error {
	return wire.Refuse(http.StatusConflict, "INVALID_STATE", format, args...)
}

func brokenRule(format string, args ...any) error {
	return wire.Refuse(http.StatusUnprocessableEntity, "BUSINESS_RULE_VIOLATION", format, args...)
}

// orNull returns nil for the zero value, which goes out as null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// each returns what f makes of each item.
func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
