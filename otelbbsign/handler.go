package otelbbsign

import (
	"context"
	"errors"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	eventTypeKey = attribute.Key("bbsign.event.type")
	eventIDKey   = attribute.Key("bbsign.event.id")
	outcomeKey   = attribute.Key("bbsign.delivery.outcome")

	// otherType stands for every event type that this version does not know.
	otherType = "_OTHER"
)

// The outcomes of a delivery. The first three are of a verified event.
const (
	handled     = "handled"
	repeat      = "repeat"
	failed      = "failed"
	unsigned    = "unsigned"
	stale       = "stale"
	mismatch    = "mismatch"
	invalid     = "invalid"
	unavailable = "unavailable"
)

// Handler returns the option that instruments a [webhooks.Handler].
func (t *Telemetry) Handler() webhooks.Option {
	deliveries := t.counter("bbsign.webhook.deliveries", "{delivery}", "Requests to the webhook handler, by outcome.")
	dispatch := t.timer(trace.SpanKindInternal, "bbsign.webhook.callback.duration", "How long the dispatcher took with an event.")

	// A series that first appears at 1 shows no increase, so those that alerts watch start at 0.
	for _, outcome := range []string{unsigned, stale, mismatch, invalid, unavailable} {
		deliveries.Add(context.Background(), 0, metric.WithAttributes(outcomeKey.String(outcome)))
	}
	for _, eventType := range append(events.Types(), otherType) {
		deliveries.Add(context.Background(), 0, metric.WithAttributes(outcomeKey.String(failed), eventTypeKey.String(string(eventType))))
	}

	return webhooks.WithTrace(webhooks.Trace{
		Delivery: func(ctx context.Context) (context.Context, func(webhooks.Result)) {
			kind := trace.SpanKindServer
			if parent := trace.SpanContextFromContext(ctx); parent.IsValid() && !parent.IsRemote() {
				kind = trace.SpanKindInternal // the HTTP server has its own span
			}
			ctx, span := t.tracer.Start(ctx, "receive", trace.WithSpanKind(kind))
			return ctx, func(r webhooks.Result) {
				defer span.End()
				status := webhooks.StatusCode(r.Err)
				labels := []attribute.KeyValue{outcomeKey.String(outcomeOf(r))}
				if r.Event != nil && status != http.StatusServiceUnavailable {
					labels = append(labels, eventTypeKey.String(typeOf(r.Event)))
					span.SetName("receive " + typeOf(r.Event))
					span.SetAttributes(idsOf(r.Event)...)
				}
				deliveries.Add(ctx, 1, metric.WithAttributes(labels...))
				span.SetAttributes(append(labels, statusCodeKey.Int(status))...)
				if status >= http.StatusInternalServerError { // a 4xx is the sender's fault
					span.SetAttributes(errorTypeKey.String(errorType(r.Err)))
					span.SetStatus(codes.Error, "")
				}
			}
		},
		Dispatch: func(ctx context.Context, e events.Event) (context.Context, func(error)) {
			ctx, end := dispatch.start(ctx, "dispatch "+typeOf(e), idsOf(e)...)
			return ctx, func(err error) { end(errorType(err), eventTypeKey.String(typeOf(e))) }
		},
	})
}

func outcomeOf(r webhooks.Result) string {
	switch status := webhooks.StatusCode(r.Err); {
	case r.Err == nil && r.Repeat:
		return repeat
	case r.Err == nil:
		return handled
	case status == http.StatusInternalServerError:
		return failed
	case status == http.StatusServiceUnavailable:
		return unavailable
	case errors.Is(r.Err, webhooks.ErrSignatureStale):
		return stale
	case errors.Is(r.Err, webhooks.ErrSignatureMismatch):
		return mismatch
	case status == http.StatusUnauthorized:
		return unsigned
	}
	return invalid
}

func typeOf(e events.Event) string {
	if eventType := e.Metadata().Type; eventType.Known() {
		return string(eventType)
	}
	return otherType
}

func idsOf(e events.Event) []attribute.KeyValue {
	ids := []attribute.KeyValue{eventIDKey.String(e.Metadata().EventID)}
	if envelope, ok := events.EnvelopeOf(e); ok {
		ids = append(ids, envelopeIDKey.String(envelope.ID))
	}
	return ids
}
