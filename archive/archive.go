package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An Archive keeps the files of completed envelopes in a [Store]. It is safe for
// concurrent use, also by several processes on one store.
type Archive struct {
	client      *client.Client
	store       Store
	onClosed    func(context.Context, *client.Envelope) error
	verifyQuota quota // nil without WithVerifyByFile
	progress    func(done, total int)
	concurrency int
	log         *slog.Logger

	saving, announcing locks
}

// New returns an archive in store. The client needs the auditor role or above. It may
// be nil if you call only the methods that do not ask bb-sign: Check, Manifest, Open,
// Track and Forget.
func New(c *client.Client, store Store, opts ...Option) *Archive {
	a := &Archive{client: c, store: store, concurrency: DefaultConcurrency}
	for _, opt := range opts {
		opt(a)
	}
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
	envelope, err := a.client.GetEnvelope(ctx, id)
	if err == nil && envelope.Status != events.EnvelopeStatusCompleted {
		err = a.mark(ctx, markKnown, id)
	}
	switch {
	case err != nil:
		return nil, Problem{EnvelopeID: id, Reason: reasonFor(err), Err: err}
	case isOpen(envelope):
		return nil, fmt.Errorf("archive: envelope %s is still %s: %w", id, envelope.Status, client.ErrNotReady)
	case envelope.Status != events.EnvelopeStatusCompleted:
		return nil, fmt.Errorf("archive: envelope %s is %s, so it has no signed documents", id, envelope.Status)
	}

	out := a.keep(ctx, id, envelope)
	if a.verifyQuota != nil && out.manifest != nil {
		out = a.confirm(ctx, envelope, out)
	}
	a.logProblems(ctx, out.problems)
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
	if err := a.mark(ctx, markKnown, id); err != nil {
		return fmt.Errorf("archive: tracking envelope %s: %w", id, err)
	}
	return nil
}

// Forget makes Sync and Check stop asking after an envelope that bb-sign does not
// find, or whose folder you have removed. It removes no document, and an envelope that
// has a folder or is in bb-sign's list becomes known again.
func (a *Archive) Forget(ctx context.Context, envelopeID string) error {
	id, err := cleanID(envelopeID)
	if err != nil {
		return err
	}
	for _, m := range allMarks {
		if err := a.store.Delete(ctx, m.of(id)); err != nil {
			return fmt.Errorf("archive: forgetting envelope %s: %w", id, err)
		}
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

// isOpen also counts a status that we do not know, so that Sync keeps watching.
func isOpen(e *client.Envelope) bool {
	return e.Status != events.EnvelopeStatusCompleted && e.Status != events.EnvelopeStatusCancelled && e.Status != events.EnvelopeStatusExpired
}

// logProblems leaves out the files' names, which are users' text and may be personal.
func (a *Archive) logProblems(ctx context.Context, ps problems) {
	for _, p := range ps {
		level := slog.LevelWarn
		if p.Reason == ReasonCertificatePending || p.Reason == ReasonPreparing {
			level = slog.LevelInfo
		}
		a.logger().Log(ctx, level, "bb-sign envelope is not fully archived", "envelope_id", p.EnvelopeID, "reason", p.Reason, "error", p.Err)
	}
}

// logger follows slog.SetDefault even when that is called after New.
func (a *Archive) logger() *slog.Logger { return cmp.Or(a.log, slog.Default()) }
