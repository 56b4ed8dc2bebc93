package webhooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

const maxSignatureBytes = 8 << 10

var errSignatureTooLarge = fmt.Errorf("%w: it is over %d bytes", ErrSignatureMalformed, maxSignatureBytes)

// A Handler verifies deliveries and hands each event to a [Dispatcher]. It is safe
// for concurrent use.
//
// It routes and deduplicates by the signed body, never by the other headers, which
// are not signed. The id of a handled event is remembered for 24 hours in this
// process, up to the latest 250,000; copies that arrive together share one run.
type Handler struct {
	secret         func() string // a function, so that printing a Handler cannot show it
	furtherSecrets func() []string
	dispatcher     Dispatcher
	clock          func() time.Time // nil for the real one
	log            *slog.Logger
	maxBodyBytes   int64
	timeout        time.Duration

	runs             runs
	rotationWarnedAt atomic.Int64 // Unix seconds
}

// NewHandler returns a handler for the webhook that has this secret.
func NewHandler(secret string, d Dispatcher, opts ...Option) (*Handler, error) {
	h := &Handler{
		secret:       func() string { return secret },
		dispatcher:   d,
		maxBodyBytes: DefaultMaxBodyBytes,
		timeout:      DefaultTimeout,
	}
	for _, opt := range opts {
		opt(h)
	}
	switch err := checkSecret(secret); {
	case err != nil:
		return nil, err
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
	err := h.checkSizes(len(signature), int64(len(body)))
	if err == nil {
		err = h.receive(ctx, signature, body)
	}
	h.logFailure(ctx, err)
	return err
}

// Close makes the handler answer 503 and waits until running callbacks have
// returned or ctx ends.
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

func (h *Handler) checkSizes(signature int, body int64) error {
	if signature > maxSignatureBytes {
		return errSignatureTooLarge
	}
	if body > h.maxBodyBytes {
		return fmt.Errorf("%w: the limit is %d bytes", ErrBodyTooLarge, h.maxBodyBytes)
	}
	return nil
}

func (h *Handler) receive(ctx context.Context, signature string, body []byte) error {
	var further []string
	if h.furtherSecrets != nil {
		further = h.furtherSecrets()
	}
	now := time.Now()
	if h.clock != nil {
		now = h.clock()
	}
	place, err := authenticate(signature, body, now, h.secret(), further)
	if err != nil {
		return err
	}
	if place > 0 {
		h.warnOfRotation(ctx, now, further)
	}

	event, err := events.Parse(bytes.Clone(body))
	if malformed, ok := errors.AsType[*events.Malformed](err); ok {
		event = malformed
	} else if err != nil {
		return err
	}
	return h.handleOnce(ctx, event, now)
}

// handleOnce dispatches an event unless a copy of it was handled or is being.
func (h *Handler) handleOnce(ctx context.Context, event events.Event, now time.Time) error {
	meta := event.Metadata()
	r, first, err := h.runs.join(meta.EventID, now)
	switch {
	case r == nil:
		return err
	case first:
		defer h.runs.finish(r, now)
		r.err = h.dispatch(ctx, event)
		err = r.err
	default:
		err = r.wait(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w: %q with id %q: %w", ErrDispatch, meta.Type, meta.EventID, err)
	}
	return nil
}

func (h *Handler) dispatch(ctx context.Context, event events.Event) error {
	switch e := event.(type) {
	case *events.Malformed:
		h.logger().WarnContext(ctx, "bb-sign event cannot be read; a newer SDK may be needed", "event_id", e.EventID, "error", e.Error())
	case *events.Unknown:
		if e.Type.Known() {
			h.logger().WarnContext(ctx, "bb-sign event has no envelope, so it is treated as a test event", "event_id", e.EventID, "type", e.Type)
		}
	}
	return callback.Dispatch(context.WithoutCancel(ctx), h.timeout, h.dispatcher, event)
}

// warnOfRotation speaks once an hour at most. bb-sign signs with the new secret
// first, so a match further on means that ours is the old one.
func (h *Handler) warnOfRotation(ctx context.Context, now time.Time, further []string) {
	last := h.rotationWarnedAt.Load()
	if now.Sub(time.Unix(last, 0)) >= time.Hour && h.rotationWarnedAt.CompareAndSwap(last, now.Unix()) {
		h.logger().WarnContext(ctx, "bb-sign webhook secret was rotated: the one in use ends within 24 h, so deploy the new one")
		if fault := checkFurther(further); fault != nil {
			h.logger().ErrorContext(ctx, "bb-sign webhook secret cannot be used", "error", fault)
		}
	}
}

func (h *Handler) logFailure(ctx context.Context, err error) {
	switch status := StatusCode(err); {
	case err == nil:
	case errors.Is(err, ErrDispatch):
		h.logger().ErrorContext(ctx, "bb-sign event failed and will be sent again", "status", status, "error", err)
	default:
		h.logger().WarnContext(ctx, "bb-sign delivery refused", "status", status, "error", err)
	}
}

// logger follows slog.SetDefault even when that is called after NewHandler.
func (h *Handler) logger() *slog.Logger { return cmp.Or(h.log, slog.Default()) }
