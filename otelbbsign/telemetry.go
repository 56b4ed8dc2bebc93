// Package otelbbsign gives the SDK OpenTelemetry traces and metrics.
//
//	t := otelbbsign.New()
//	c, err := client.New(t.Client())
//	signed := archive.New(c, store, t.Archive())
//	h, err := webhooks.NewHandler(secret, signed, t.Handler())
//
// One trace runs from a delivery to its callback, API calls and store. An inbox
// continues it by itself. No span or metric holds a secret, a signing token, a link, a
// name, an address or the text of an error. docs/telemetry.md lists them all.
package otelbbsign

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// ScopeName is the instrumentation scope of this package's spans and metrics.
const ScopeName = "github.com/binary-bridges-co/bb-sign-go/otelbbsign"

const (
	errorTypeKey  = attribute.Key("error.type")
	statusCodeKey = attribute.Key("http.response.status_code")
	envelopeIDKey = attribute.Key("bbsign.envelope.id")
)

// Telemetry makes the options that instrument a handler, a client and an archive. It is
// safe for concurrent use, and one serves any number of each.
type Telemetry struct {
	tracer trace.Tracer
	meter  metric.Meter
}

// An Option changes a default of [New].
type Option func(*Telemetry)

// WithTracerProvider sets where spans go. The default is the global provider.
func WithTracerProvider(p trace.TracerProvider) Option {
	return func(t *Telemetry) { t.tracer = p.Tracer(ScopeName) }
}

// WithMeterProvider sets where metrics go. The default is the global provider.
func WithMeterProvider(p metric.MeterProvider) Option {
	return func(t *Telemetry) { t.meter = p.Meter(ScopeName) }
}

// New returns telemetry on the global providers, unless options name others.
func New(opts ...Option) *Telemetry {
	t := &Telemetry{tracer: otel.Tracer(ScopeName), meter: otel.Meter(ScopeName)}
	for _, opt := range opts {
		opt(t)
	}
	return t
}

// usable reports an error in making an instrument. OpenTelemetry returns one that works anyway.
func usable[T any](instrument T, err error) T {
	if err != nil {
		otel.Handle(err)
	}
	return instrument
}

func (t *Telemetry) counter(name, unit, description string) metric.Int64Counter {
	return usable(t.meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description)))
}

func (t *Telemetry) gauge(name, unit, description string) metric.Int64Gauge {
	return usable(t.meter.Int64Gauge(name, metric.WithUnit(unit), metric.WithDescription(description)))
}

// A timer gives a kind of work a span and a histogram of its duration.
type timer struct {
	tracer  trace.Tracer
	kind    trace.SpanKind
	seconds metric.Float64Histogram
}

func (t *Telemetry) timer(kind trace.SpanKind, name, description string) timer {
	return timer{t.tracer, kind, usable(t.meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(description),
		metric.WithExplicitBucketBoundaries(.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300)))}
}

// start returns the function that ends the work. That takes its error.type, which is
// empty for success, and the labels of both the span and the histogram.
func (t timer) start(ctx context.Context, name string, spanOnly ...attribute.KeyValue) (context.Context, func(failure string, labels ...attribute.KeyValue)) {
	began := time.Now()
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(t.kind), trace.WithAttributes(spanOnly...))
	return ctx, func(failure string, labels ...attribute.KeyValue) {
		if failure != "" {
			labels = append(labels, errorTypeKey.String(failure))
			span.SetStatus(codes.Error, "")
		}
		t.seconds.Record(ctx, time.Since(began).Seconds(), metric.WithAttributes(labels...))
		span.SetAttributes(labels...)
		span.End()
	}
}

// anyError is the error.type of a failure that has no name of its own.
const anyError = "error"

// errorType sorts an error into a few kinds. Its text is never used, since that can name a person.
func errorType(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, webhooks.ErrPanic):
		return "panic"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "canceled"
	}
	return anyError
}
