package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

var errPersonal = errors.New("cannot write to Ana Rivas at " + signerEmail)

const personal = `Rivas|example\.com|Contrato|agency-north`

func TestOneTraceRunsFromTheDeliveryThroughARestartToEachRun(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		spans := tracetest.NewInMemoryExporter()
		provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))
		bag, err := baggage.Parse("signer=" + signerEmail)
		require.NoError(t, err)
		ctx, delivery := provider.Tracer("test").Start(baggage.ContextWithBaggage(as(t, "agency-north"), bag), "delivery")
		before := s.open(t, webhooks.Callbacks{}, inbox.WithTracerProvider(provider))
		require.NoError(t, before.Dispatch(ctx, event("e")))
		require.NoError(t, before.Close(t.Context()))

		seen := make(chan trace.SpanContext, 2)
		drain(t, s.open(t, &tally{outcome: func(ctx context.Context, _ string, run int) error {
			seen <- trace.SpanContextFromContext(ctx)
			assert.Zero(t, baggage.FromContext(ctx).Len())
			if run == 1 {
				return errPersonal
			}
			return nil
		}}, inbox.WithTracerProvider(provider), inbox.WithRetryDelays(0)))

		got := spans.GetSpans()
		require.Len(t, got, 3)
		assert.Equal(t, "store signer.signed", got[0].Name)
		assert.Equal(t, delivery.SpanContext(), got[0].Parent)
		for _, run := range got[1:] {
			assert.Equal(t, "process signer.signed", run.Name)
			assert.Equal(t, trace.SpanKindConsumer, run.SpanKind)
			assert.Equal(t, got[0].SpanContext.WithRemote(true), run.Parent)
			assert.Equal(t, run.SpanContext, receive(t, seen))
			assert.Subset(t, run.Attributes, []attribute.KeyValue{attribute.String("bbsign.event.id", "e"), attribute.String("bbsign.envelope.id", envelopeID)})
		}
		assert.Equal(t, []codes.Code{codes.Error, codes.Unset}, []codes.Code{got[1].Status.Code, got[2].Status.Code})
		assert.NotRegexp(t, personal, fmt.Sprintf("%+v", got))
	})
}

// collect returns each series, as "name{labels}", with its value or its count.
func collect(t *testing.T, reader sdkmetric.Reader) map[string]float64 {
	var all metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(t.Context(), &all))
	series := map[string]float64{}
	for _, scope := range all.ScopeMetrics {
		for _, m := range scope.Metrics {
			add := func(labels attribute.Set, value float64) {
				series[m.Name+"{"+labels.Encoded(attribute.DefaultEncoder())+"}"] = value
			}
			switch data := m.Data.(type) {
			case metricdata.Gauge[int64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, float64(p.Value))
				}
			case metricdata.Gauge[float64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, p.Value)
				}
			case metricdata.Histogram[float64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, float64(p.Count))
				}
			}
		}
	}
	return series
}

func TestMetricsGiveDepthAgeAndCallbackTimeUnderBoundedLabels(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		reader := sdkmetric.NewManualReader()
		box := s.open(t, &tally{outcome: func(_ context.Context, id string, _ int) error {
			switch id {
			case "error":
				return errPersonal
			case "panic":
				panic(errPersonal)
			case "timeout":
				return context.DeadlineExceeded
			}
			return nil
		}}, inbox.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))), inbox.WithRetryDelays(time.Hour))
		for _, id := range []string{"error", "panic", "timeout"} {
			require.NoError(t, box.Dispatch(as(t, "agency-north"), event(id)))
		}
		accept(t, box, malformed("failed"))
		for _, id := range numbered(5) {
			accept(t, box, fmt.Appendf(nil, `{"id":%[1]q,"type":%[1]q}`, id))
		}
		awaitStats(t, box, inbox.Stats{Waiting: 3, Retrying: 3, Failed: 1, Finished: 5})
		s.exec(t, "UPDATE river_job SET created_at = "+s.ago("2 hours"))

		gauge := func(name string, state inbox.State) string {
			return fmt.Sprintf("bbsign.inbox.%s{bbsign.inbox.state=%s,bbsign.inbox.store=%s}", name, state, s.pick("inbox.db", s.Schema))
		}
		const runs = "bbsign.inbox.callback.duration{bbsign.event.type="
		got := collect(t, reader)
		for _, state := range []inbox.State{inbox.Retrying, inbox.Failed} {
			assert.InDelta(t, 7200, got[gauge("oldest.age", state)], 60)
			delete(got, gauge("oldest.age", state))
		}
		assert.Equal(t, map[string]float64{
			gauge("events", inbox.Waiting): 0, gauge("events", inbox.Retrying): 3, gauge("events", inbox.Running): 0, gauge("events", inbox.Failed): 1,
			gauge("oldest.age", inbox.Waiting): 0, gauge("oldest.age", inbox.Running): 0,
			runs + "_OTHER}":                           5,
			runs + "signer.signed,error.type=error}":   2,
			runs + "signer.signed,error.type=panic}":   1,
			runs + "signer.signed,error.type=timeout}": 1,
		}, got)

		s.exec(t, "ALTER TABLE river_job RENAME TO away")
		assert.Len(t, collect(t, reader), 4, "a broken database takes only the gauges away")
		s.exec(t, "ALTER TABLE away RENAME TO river_job")
		require.NoError(t, box.Close(t.Context()))
		assert.Len(t, collect(t, reader), 4)
	})
}
