package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An Archive keeps the files of completed envelopes in a [Store]. It is safe for
// concurrent use, also by several processes on one store.
type Archive struct {
	client *client.Client
	layout layout.Layout

	onClosed, onChange func(context.Context, *client.Envelope) error
	onSync             func(Report, error)
	progress           func(done, total int)
	verifyQuota        quota // nil without WithVerifyByFile
	concurrency        int
	log                *slog.Logger
	trace              Trace
	now                func() time.Time
	callbackTimeout    time.Duration
	storeTimeout       time.Duration

	saving, calling locks
	handingOver     sync.Mutex
	retries         *retries
}

// New returns an archive in store. The client needs the auditor role or above. It may
// be nil if you call only the methods that do not ask bb-sign: Check, Manifest, Open,
// All, Export, Track, Knows and Forget.
func New(c *client.Client, store Store, opts ...Option) *Archive {
	a := &Archive{client: c, concurrency: DefaultConcurrency, now: time.Now, callbackTimeout: callbackTimeout, storeTimeout: time.Minute, retries: newRetries()}
	for _, opt := range opts {
		opt(a)
	}
	a.layout = layout.Of(a.trace.store(store), a.storeTimeout)
	return a
}

var errNoClient = errors.New("archive: New was given no client, so bb-sign cannot be asked")

// Save stores what a completed envelope's folder lacks, and repairs files that are
// missing or altered. It fetches nothing that is already stored and good.
//
// A file that a prompt retry might bring gives an error, as a [Problem]. One that it
// would not, such as a pending certificate or an archived PDF, is logged and left to
// Sync: see [Manifest.Complete] and [Manifest.Gaps]. For an envelope that is still
// open the error is [client.ErrNotReady], and Sync watches it.
func (a *Archive) Save(ctx context.Context, envelopeID string) (*Manifest, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return nil, err
	}
	if a.client == nil {
		return nil, errNoClient
	}
	j, err := a.read(ctx, job{id: id, byHand: true})
	envelope := j.envelope
	if err == nil && envelope.Status != events.EnvelopeStatusCompleted {
		_, err = a.layout.SetOnce(ctx, layout.Known, id)
	}
	if errors.Is(err, client.ErrNotFound) {
		a.logOutcome(ctx, a.mendManifest(ctx, id))
	}
	switch {
	case err != nil:
		return nil, Problem{EnvelopeID: id, Reason: reasonFor(err), Err: err}
	case !envelope.Status.Final():
		return nil, fmt.Errorf("archive: envelope %s is still %s: %w", id, envelope.Status, client.ErrNotReady)
	case envelope.Status != events.EnvelopeStatusCompleted:
		return nil, fmt.Errorf("archive: envelope %s is %s, so it has no signed documents", id, envelope.Status)
	}

	out := a.visit(ctx, j)
	if a.verifyQuota != nil && weigh(out.manifest).Unconfirmed > 0 {
		verified := a.verify(ctx, ctx, j, out.finished)
		out.manifest, out.problems = cmp.Or(verified.manifest, out.manifest), append(out.problems, verified.problems...)
	}
	a.logOutcome(ctx, out)
	return out.manifest, out.problems.worthRetrying()
}

// Track makes Sync watch an envelope. Call it when you create one: should every
// event be lost and no Sync run for 30 days, bb-sign's list may no longer show it.
// It does not call bb-sign.
func (a *Archive) Track(ctx context.Context, envelopeID string) error {
	id, err := cleanID(envelopeID)
	if err != nil {
		return err
	}
	if _, err := a.layout.SetOnce(ctx, layout.Known, id); err != nil {
		return fmt.Errorf("archive: tracking envelope %s: %w", id, err)
	}
	return nil
}

// Knows reports whether the archive has or watches an envelope. It does not call bb-sign.
func (a *Archive) Knows(ctx context.Context, envelopeID string) (bool, error) {
	id, err := cleanID(envelopeID)
	if err != nil {
		return false, err
	}
	known, err := a.layout.Knows(ctx, id)
	if err != nil {
		return false, fmt.Errorf("archive: envelope %s: %w", id, err)
	}
	return known, nil
}

// Forget makes Sync and Check stop asking after an envelope that bb-sign does not
// find, or whose folder you have removed. It removes no document, and an envelope that
// has a folder or is in bb-sign's list becomes known again.
func (a *Archive) Forget(ctx context.Context, envelopeID string) error {
	id, err := cleanID(envelopeID)
	if err != nil {
		return err
	}
	if err := a.layout.Forget(ctx, id); err != nil {
		return fmt.Errorf("archive: forgetting envelope %s: %w", id, err)
	}
	return nil
}

// cleanID gives each envelope one spelling, which is safe as a folder's name.
func cleanID(text string) (string, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return "", fmt.Errorf("archive: %w: the envelope id is not a UUID", client.ErrInvalidArgument)
	}
	return id.String(), nil
}

// logger follows slog.SetDefault even when that is called after New.
func (a *Archive) logger() *slog.Logger { return cmp.Or(a.log, slog.Default()) }
