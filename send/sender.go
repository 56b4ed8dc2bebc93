package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// DefaultSettleTime is the default of [WithSettleTime].
const DefaultSettleTime = 5 * time.Minute

// maxSends is how often one call sends a draft while the answers keep getting lost.
const maxSends = 3

// A Sender sends contracts for one organization. It is safe for concurrent use, and holds
// no state of its own, so it costs nothing to make one for each call.
type Sender struct {
	client *client.Client
	ledger Ledger
	settle time.Duration
	log    *slog.Logger
}

// An Option changes a default of [New].
type Option func(*Sender)

// WithSettleTime sets how long after it began a create may still take effect. A create
// with no answer is looked for that long before another is made, and gets half of that
// time, or a minute at most, to answer. The default is [DefaultSettleTime]; shorten it in tests.
func WithSettleTime(d time.Duration) Option {
	return func(s *Sender) { s.settle = d }
}

// WithLogger sets where a long wait for a lost create is logged, as a warning. The
// default is [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(s *Sender) { s.log = log }
}

// New returns a sender. It panics if c or ledger is nil, or the settle time is not positive.
func New(c *client.Client, ledger Ledger, opts ...Option) *Sender {
	s := &Sender{client: c, ledger: ledger, settle: DefaultSettleTime}
	for _, opt := range opts {
		opt(s)
	}
	switch {
	case c == nil, ledger == nil:
		panic("send: New: the client or the ledger is nil")
	case s.settle <= 0:
		panic("send: WithSettleTime: the time must be positive")
	}
	return s
}

// Send makes sure that the key has exactly one envelope, made from c and sent, and returns
// it. The key is any text that names the contract for good, such as the id of your record.
//
// After any error, call it again. Once the key has its envelope, Send returns that in its
// present state, which may be completed, expired or cancelled.
func (s *Sender) Send(ctx context.Context, key string, c Contract) (*client.Envelope, error) {
	e, err := s.Draft(ctx, key, c)
	if err != nil {
		return nil, err
	}
	return s.sendDraft(ctx, e)
}

// Draft is [Sender.Send] without its last step: the envelope is created, and billed, but
// goes to its signers only with Send or [Sender.Resume].
func (s *Sender) Draft(ctx context.Context, key string, c Contract) (*client.Envelope, error) {
	o, _, err := s.prepare(ctx, key, c)
	if err != nil {
		return nil, named(err)
	}
	return s.newCall(key, o).envelope(ctx)
}

// Resume finishes what was begun under the key, with no need for the contract. It returns
// [ErrNoEnvelope] if that ended before an envelope was created.
func (s *Sender) Resume(ctx context.Context, key string) (*client.Envelope, error) {
	e, err := s.Find(ctx, key)
	if err != nil {
		return nil, err
	}
	return s.sendDraft(ctx, e)
}

// Find is [Sender.Resume] without its last step: it returns the key's envelope, and neither
// creates nor sends one.
func (s *Sender) Find(ctx context.Context, key string) (*client.Envelope, error) {
	return s.newCall(key, nil).envelope(ctx)
}

// Check says what [Sender.Send] would find, from the contract and the ledger alone: the id
// of the key's envelope, or an empty id if Send would bill one. Its errors are those of
// Send: [Problems], [ErrKeyReused], and [ErrPending] if a create has had no answer.
func (s *Sender) Check(ctx context.Context, key string, c Contract) (envelopeID string, err error) {
	o, r, err := s.prepare(ctx, key, c)
	switch {
	case err != nil:
		return "", named(err)
	case r.inDoubt():
		return "", named(ErrPending)
	case r.Envelope == "":
		return "", nil
	}
	return r.Envelope, named(checkReuse(r, o))
}

func (s *Sender) prepare(ctx context.Context, key string, c Contract) (*order, record, error) {
	r, err := load(ctx, s.ledger, key)
	earliestExpiry := time.Now()
	if r.mayHaveEnvelope() {
		earliestExpiry = time.Time{} // a repeated call still works once the expiry has passed
	}
	o, problems := prepare(c, earliestExpiry)
	badKey, _ := errors.AsType[Problems](err)
	if problems != nil {
		err = slices.Concat(badKey, problems)
	}
	return o, r, err
}

// sendDraft relies on bb-sign to refuse a second send, and on the envelope's status to
// say whether one took effect.
func (s *Sender) sendDraft(ctx context.Context, e *client.Envelope) (*client.Envelope, error) {
	waits := newWaits()
	for try := 1; e.Status == events.EnvelopeStatusDraft; try++ {
		_, err := s.client.SendEnvelope(ctx, e.ID)
		if now, unread := s.client.GetEnvelope(ctx, e.ID); unread == nil && now.Status != events.EnvelopeStatusDraft {
			return now, nil
		}
		switch {
		case err == nil:
			e.Status = events.EnvelopeStatusSent
		case refusalOf(err).StatusCode == http.StatusUnprocessableEntity:
			return nil, named(&EnvelopeError{e.ID, fmt.Errorf("%w (if the draft's expiry has passed, %s)", err, startOver)})
		case !errors.Is(err, client.ErrOutcomeUnknown):
			return nil, named(&EnvelopeError{e.ID, err})
		case try == maxSends || pause(ctx, waits) != nil:
			return nil, named(&EnvelopeError{e.ID, pending(ctx, err)})
		}
	}
	return e, nil
}

func (s *Sender) logger() *slog.Logger { return cmp.Or(s.log, slog.Default()) }

// pending marks err as [ErrPending], and adds the end of ctx if it has ended.
func pending(ctx context.Context, err error) error {
	if ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("%w, after: %w", ctx.Err(), err)
	}
	return fmt.Errorf("%w: %w", ErrPending, err)
}

func newWaits() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 25 * time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.3, MaxInterval: 10 * time.Second}
}

func pause(ctx context.Context, waits *backoff.ExponentialBackOff) error {
	select {
	case <-time.After(waits.NextBackOff()):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
