package queue

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// Scope is the inbox's name as a source of traces and metrics.
const Scope = "github.com/binary-bridges-co/bb-sign-go/inbox"

const (
	typeKey     = attribute.Key("bbsign.event.type")
	errorKey    = attribute.Key("error.type")
	traceHeader = "traceparent"
)

// telemetry never records a tenant or an error's text, which can name a person.
type telemetry struct {
	tracer  trace.Tracer
	runTime metric.Float64Histogram
}

func newTelemetry(cfg Config) (*telemetry, error) {
	runTime, err := cfg.Meters.Meter(Scope).Float64Histogram("bbsign.inbox.callback.duration",
		metric.WithUnit("s"), metric.WithDescription("How long one run of an event's callbacks took."),
		metric.WithExplicitBucketBoundaries(.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300))
	return &telemetry{cfg.Tracers.Tracer(Scope), runTime}, err
}

// startStoring begins the span of a Dispatch, and puts its place in the trace into r.
func (t *telemetry) startStoring(ctx context.Context, r *store.Record) (end func(error)) {
	ctx, span := t.start(ctx, "store", trace.SpanKindProducer, *r)
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	r.Trace = headers[traceHeader]
	return func(err error) { endSpan(span, err) }
}

// startRun begins the span of one run, below the span that stored the event.
func (t *telemetry) startRun(ctx context.Context, r store.Record, attempt int) (_ context.Context, end func(error)) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: r.Trace})
	ctx, span := t.start(ctx, "process", trace.SpanKindConsumer, r)
	span.SetAttributes(attribute.Int("bbsign.inbox.attempt", attempt))
	began := time.Now()
	return ctx, func(err error) {
		if t.runTime.Enabled(ctx) {
			t.recordRun(ctx, r, time.Since(began), err)
		}
		endSpan(span, err)
	}
}

func (t *telemetry) recordRun(ctx context.Context, r store.Record, took time.Duration, err error) {
	labels := []attribute.KeyValue{typeKey.String(typeLabel(r))}
	if err != nil {
		labels = append(labels, errorKey.String(errorLabel(err)))
	}
	t.runTime.Record(ctx, took.Seconds(), metric.WithAttributes(labels...))
}

func (t *telemetry) start(ctx context.Context, verb string, kind trace.SpanKind, r store.Record) (context.Context, trace.Span) {
	ctx, span := t.tracer.Start(ctx, verb+" "+typeLabel(r), trace.WithSpanKind(kind))
	if span.IsRecording() {
		span.SetAttributes(typeKey.String(typeLabel(r)), attribute.String("bbsign.event.id", storable(string(r.ID))))
		if id := store.EnvelopeID(r.Body); id != "" {
			span.SetAttributes(attribute.String("bbsign.envelope.id", storable(id)))
		}
	}
	return ctx, span
}

func endSpan(span trace.Span, err error) {
	if err != nil {
		span.SetStatus(codes.Error, "")
		span.SetAttributes(errorKey.String(errorLabel(err)))
	}
	span.End()
}

// typeLabel has few values, whatever is delivered.
func typeLabel(r store.Record) string {
	if t := events.Type(r.Type); t.Known() {
		return string(t)
	}
	return "_OTHER"
}

func errorLabel(err error) string {
	switch {
	case errors.Is(err, callback.ErrPanic):
		return "panic"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	}
	return "error"
}
