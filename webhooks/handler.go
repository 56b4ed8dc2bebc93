package webhooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

const (
	maxSignatureBytes = 8 << 10
	maxSkipsLogged    = 20
)

// A Handler verifies deliveries and hands each event to a [Dispatcher]. It is safe
// for concurrent use.
//
// It routes and deduplicates by the signed body, never by the other headers, which
// are not signed. The id of a handled event is remembered for 24 hours in this
// process, up to the latest 250,000; copies that arrive together share one run.
type Handler struct {
	secrets        func(context.Context) ([]string, error) // those that are valid for a delivery
	furtherSecrets func() []string
	hasTenants     bool
	dispatcher     Dispatcher
	clock          func() time.Time // nil for the real one
	log            *slog.Logger
	trace          Trace
	maxBodyBytes   int64
	timeout        time.Duration

	runs      runs
	rotations rotationWarnings
}

// NewHandler returns a handler for the webhook that has this secret.
func NewHandler(secret string, d Dispatcher, opts ...Option) (*Handler, error) {
	if err := checkSecret(secret); err != nil {
		return nil, err
	}
	h, err := newHandler(d, opts)
	if err != nil {
		return nil, err
	}
	own := []string{secret}
	h.secrets = func(context.Context) ([]string, error) {
		if h.furtherSecrets == nil {
			return own, nil
		}
		return append([]string{secret}, h.furtherSecrets()...), nil
	}
	return h, nil
}

func newHandler(d Dispatcher, opts []Option) (*Handler, error) {
	h := &Handler{dispatcher: d, maxBodyBytes: DefaultMaxBodyBytes, timeout: DefaultTimeout}
	for _, opt := range opts {
		opt(h)
	}
	switch {
	case callback.IsNil(d):
		return nil, errors.New("webhooks: the dispatcher is nil: pass webhooks.Callbacks, an archive or an inbox")
	case h.maxBodyBytes <= 0:
		return nil, errors.New("webhooks: WithMaxBodyBytes: the limit must be positive")
	case h.timeout <= 0:
		return nil, errors.New("webhooks: WithTimeout: the timeout must be positive")
	}
	return h, nil
}

// Receive handles one delivery for a server that is not built on net/http. Pass the
// value of [SignatureHeader] and the exact bytes of the body, and answer with
// [StatusCode] of the result. Receive logs a failure itself, and keeps no reference
// to signature or body.
//
// The callback sees the values of ctx but not its end: work that outlasts the
// sender's patience finishes, and the retry is then acknowledged.
func (h *Handler) Receive(ctx context.Context, signature string, body []byte) error {
	return h.observe(ctx, func(ctx context.Context) Result {
		now := h.now()
		header, err := h.admit(signature, int64(len(body)), now, make([]mac, 0, 2))
		if err != nil {
			return Result{Err: err}
		}
		return h.receive(ctx, &header, body, now)
	})
}

// Close makes the handler answer 503 and waits until running callbacks have
// returned or passed their timeout, or ctx ends.
func (h *Handler) Close(ctx context.Context) error {
	for _, r := range h.runs.close() {
		select {
		case <-r.done:
		case <-ctx.Done():
			return fmt.Errorf("webhooks: callbacks are still running: %w", ctx.Err())
		}
	}
	return nil
}

// observe traces a delivery, and logs its failure.
func (h *Handler) observe(ctx context.Context, deliver func(context.Context) Result) error {
	result := Result{Err: ErrPanic} // stands if a function that gives secrets panics
	if h.trace.Delivery != nil {
		var end func(Result)
		ctx, end = h.trace.Delivery(ctx)
		defer func() { end(result) }()
	}
	result = deliver(ctx)
	switch err := result.Err; {
	case err == nil:
	case errors.Is(err, ErrDispatch), errors.Is(err, ErrSecretLookup):
		h.logger(ctx).ErrorContext(ctx, "bb-sign event failed and will be sent again", "status", StatusCode(err), "error", err)
	default:
		h.logger(ctx).WarnContext(ctx, "bb-sign delivery refused", "status", StatusCode(err), "error", err)
	}
	return result.Err
}

// admit makes the checks that need no body.
func (h *Handler) admit(signature string, bodySize int64, now time.Time, room []mac) (header, error) {
	if len(signature) > maxSignatureBytes {
		return header{}, fmt.Errorf("%w: it is over %d bytes", ErrSignatureMalformed, maxSignatureBytes)
	}
	if err := h.checkSize(bodySize); err != nil {
		return header{}, err
	}
	return parseFreshHeader(signature, now, room)
}

func (h *Handler) checkSize(body int64) error {
	if body > h.maxBodyBytes {
		return fmt.Errorf("%w: the limit is %d bytes", ErrBodyTooLarge, h.maxBodyBytes)
	}
	return nil
}

// receive takes a delivery that was admitted.
func (h *Handler) receive(ctx context.Context, header *header, body []byte, now time.Time) Result {
	secrets, err := h.secrets(ctx)
	if err != nil {
		return Result{Err: err}
	}
	place, err := header.authenticate(body, secrets...)
	if err != nil {
		return Result{Err: err}
	}
	// bb-sign signs with the new secret first, so a match further on means that ours is the old one.
	if place > 0 {
		h.warnOfRotation(ctx, now, secrets)
	}

	event, err := events.Parse(bytes.Clone(body))
	if malformed, ok := errors.AsType[*events.Malformed](err); ok {
		event = malformed
	} else if err != nil {
		return Result{Err: err}
	}
	return h.handleOnce(ctx, event, now)
}

// handleOnce dispatches an event unless a copy of it was handled or is being.
func (h *Handler) handleOnce(ctx context.Context, event events.Event, now time.Time) Result {
	meta := event.Metadata()
	r, first, err := h.runs.join(keyOf(Tenant(ctx), meta.EventID), now)
	switch {
	case r == nil:
		return Result{Event: event, Repeat: err == nil, Err: err}
	case first:
		defer h.runs.finish(r)
		h.warnOfFlaws(ctx, event, &meta)
		r.err = h.dispatch(ctx, event, r)
		err = r.err
	default:
		err = r.wait(ctx)
	}
	if err != nil {
		err = fmt.Errorf("%w: %q with id %q: %w", ErrDispatch, meta.Type, meta.EventID, err)
	}
	return Result{Event: event, Repeat: !first, Err: err}
}

func (h *Handler) dispatch(ctx context.Context, event events.Event, r *run) (err error) {
	if h.trace.Dispatch != nil {
		var end func(error)
		ctx, end = h.trace.Dispatch(ctx, event)
		defer func() { end(err) }()
	}
	return callback.DispatchCounting(context.WithoutCancel(ctx), h.timeout, h.dispatcher, event, func() {
		h.runs.succeed(r, callback.Members(h.dispatcher))
	})
}

func (h *Handler) warnOfFlaws(ctx context.Context, event events.Event, meta *events.Meta) {
	switch e := event.(type) {
	case *events.Malformed:
		h.logger(ctx).WarnContext(ctx, "bb-sign event cannot be read; a newer SDK may be needed", "event_id", e.EventID, "error", e.Error())
	case *events.Unknown:
		if e.Type.Known() {
			h.logger(ctx).WarnContext(ctx, "bb-sign event has no envelope, so it is treated as a test event", "event_id", e.EventID, "type", e.Type)
		}
	}
	if len(meta.Skipped) > 0 {
		h.logger(ctx).WarnContext(ctx, "bb-sign event has parts that cannot be read, and is handled without them", "event_id", meta.EventID, "skipped", meta.Skipped[:min(len(meta.Skipped), maxSkipsLogged)])
	}
}

func (h *Handler) now() time.Time {
	if h.clock != nil {
		return h.clock()
	}
	return time.Now()
}

// logger follows slog.SetDefault even when that is called after NewHandler.
func (h *Handler) logger(ctx context.Context) *slog.Logger {
	log := cmp.Or(h.log, slog.Default())
	if tenant := Tenant(ctx); tenant != "" && isTenantName(tenant) {
		return log.With("tenant", tenant)
	}
	return log
}
