package otelbbsign

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

const (
	reasonKey = attribute.Key("bbsign.archive.reason")
	methodKey = attribute.Key("bbsign.store.method")
)

// Archive returns the option that instruments an [archive.Archive]. Its metrics get the
// given labels. A program with several archives gives each its own, such as the tenant,
// so that one's good Sync does not hide another's failure.
func (t *Telemetry) Archive(labels ...attribute.KeyValue) archive.Option {
	a := &archiveHooks{
		tracer:   t.tracer,
		labels:   slices.Clone(labels),
		syncs:    t.timer(trace.SpanKindInternal, "bbsign.archive.sync.duration", "How long a Sync took."),
		store:    t.timer(trace.SpanKindClient, "bbsign.archive.store.duration", "How long a call of the store took."),
		problems: t.counter("bbsign.archive.problems", "{problem}", "Problems met in working on envelopes, by reason."),
		repairs:  t.counter("bbsign.archive.repairs", "{file}", "Files that were fetched again, by what was wrong."),
		missed:   t.counter("bbsign.archive.missed", "{envelope}", "Envelopes that closed with no event."),
		standing: t.gauge("bbsign.archive.sync.problems", "{problem}", "Problems that the latest whole Sync left, by reason."),
		lastGood: t.gauge("bbsign.archive.sync.last_success", "s", "When a whole Sync last ended with no error, in Unix time."),
		reasons:  map[archive.Reason]bool{},
	}
	// An alert cannot see a series that is absent, so those that alerts watch start at 0.
	a.missed.Add(context.Background(), 0, metric.WithAttributes(a.with()...))
	a.lastGood.Record(context.Background(), 0, metric.WithAttributes(a.with()...))
	a.repairs.Add(context.Background(), 0, a.withReason(archive.ReasonMissing))
	a.repairs.Add(context.Background(), 0, a.withReason(archive.ReasonAltered))
	return archive.WithTrace(archive.Trace{Sync: a.sync, Envelope: a.envelope, Store: a.storeCall})
}

type archiveHooks struct {
	tracer                    trace.Tracer
	labels                    []attribute.KeyValue
	syncs, store              timer
	problems, repairs, missed metric.Int64Counter
	standing, lastGood        metric.Int64Gauge

	mu      sync.Mutex
	reasons map[archive.Reason]bool // those ever recorded in standing, which must go back to 0
}

func (a *archiveHooks) with(more ...attribute.KeyValue) []attribute.KeyValue {
	return slices.Concat(a.labels, more)
}

func (a *archiveHooks) withReason(reason archive.Reason) metric.MeasurementOption {
	return metric.WithAttributes(a.with(reasonKey.String(string(reason)))...)
}

func (a *archiveHooks) sync(ctx context.Context) (context.Context, func(archive.SyncSummary)) {
	ctx, end := a.syncs.start(ctx, "archive sync")
	return ctx, func(s archive.SyncSummary) {
		a.missed.Add(ctx, int64(s.Missed), metric.WithAttributes(a.with()...))
		if !s.Retry { // a retry looks at only a few envelopes
			a.recordWholeSync(ctx, s)
		}
		end(failureIf(s.Failed), a.with()...)
	}
}

func (a *archiveHooks) recordWholeSync(ctx context.Context, s archive.SyncSummary) {
	if !s.Failed {
		a.lastGood.Record(ctx, time.Now().Unix(), metric.WithAttributes(a.with()...))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for reason := range s.Problems {
		a.reasons[reason] = true
	}
	for reason := range a.reasons {
		if n := s.Problems[reason]; n > 0 || !s.Failed { // a Sync that failed may not have reached a problem
			a.standing.Record(ctx, int64(n), a.withReason(reason))
		}
	}
}

func (a *archiveHooks) envelope(ctx context.Context, id string) (context.Context, func(problems, repaired []archive.Reason)) {
	ctx, span := a.tracer.Start(ctx, "archive envelope", trace.WithAttributes(a.with(envelopeIDKey.String(id))...))
	return ctx, func(problems, repaired []archive.Reason) {
		defer span.End()
		for _, reason := range problems {
			a.problems.Add(ctx, 1, a.withReason(reason))
			span.AddEvent("problem", trace.WithAttributes(reasonKey.String(string(reason))))
		}
		for _, reason := range repaired {
			a.repairs.Add(ctx, 1, a.withReason(reason))
			span.AddEvent("repair", trace.WithAttributes(reasonKey.String(string(reason))))
		}
	}
}

func (a *archiveHooks) storeCall(ctx context.Context, method string) (context.Context, func(failed bool)) {
	ctx, end := a.store.start(ctx, "archive "+method)
	return ctx, func(failed bool) { end(failureIf(failed), a.with(methodKey.String(method))...) }
}

func failureIf(failed bool) string {
	if failed {
		return anyError
	}
	return ""
}
