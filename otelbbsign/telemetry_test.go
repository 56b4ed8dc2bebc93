package otelbbsign_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const secret = "the-webhook-secret"

var quiet = slog.New(slog.DiscardHandler)

// A rig is an emulator, an instrumented client, and all that has been recorded.
type rig struct {
	*otelbbsign.Telemetry
	t      *testing.T
	srv    *bbsigntest.Server
	client *client.Client
	spans  *tracetest.InMemoryExporter
	reader *sdkmetric.ManualReader
}

func newRig(t *testing.T, opts ...bbsigntest.Option) *rig {
	t.Parallel()
	r := &rig{t: t, srv: bbsigntest.NewServer(opts...), spans: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	t.Cleanup(r.srv.Close)
	r.Telemetry = otelbbsign.New(
		otelbbsign.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(r.spans))),
		otelbbsign.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.reader))))
	r.client = r.srv.Client(r.Client(), client.WithLogger(quiet))
	return r
}

func (r *rig) handler(d webhooks.Dispatcher, opts ...webhooks.Option) *webhooks.Handler {
	h, err := webhooks.NewHandler(secret, d, append(opts, r.Handler(), webhooks.WithLogger(quiet))...)
	require.NoError(r.t, err)
	return h
}

func (r *rig) subscribe(d webhooks.Dispatcher, opts ...bbsigntest.SubscribeOption) {
	receiver := httptest.NewServer(r.handler(d))
	r.t.Cleanup(receiver.Close)
	r.srv.Subscribe(receiver.URL, append(opts, bbsigntest.WithSecret(secret))...)
}

func (r *rig) complete(sample bbsigntest.Sample) string {
	id, err := r.srv.Seed(sample)
	require.NoError(r.t, err)
	require.NoError(r.t, r.srv.SignAll(id))
	r.srv.Settle()
	return id
}

// metrics returns each series as name{labels}, with its value or a histogram's count.
func (r *rig) metrics() map[string]int64 {
	var collected metricdata.ResourceMetrics
	require.NoError(r.t, r.reader.Collect(r.t.Context(), &collected))
	series := map[string]int64{}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		add := func(labels attribute.Set, value int64) {
			series[m.Name+"{"+labels.Encoded(attribute.DefaultEncoder())+"}"] = value
		}
		var points []metricdata.DataPoint[int64]
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			points = data.DataPoints
		case metricdata.Gauge[int64]:
			points = data.DataPoints
		case metricdata.Histogram[float64]:
			for _, p := range data.DataPoints {
				add(p.Attributes, int64(p.Count))
			}
		}
		for _, p := range points {
			add(p.Attributes, p.Value)
		}
	}
	return series
}

// lineage returns the names from the first span of this name up to its root.
func (r *rig) lineage(name string) (names []string) {
	spans := r.spans.GetSpans()
	i := slices.IndexFunc(spans, func(s tracetest.SpanStub) bool { return s.Name == name })
	for i >= 0 {
		span := spans[i]
		names = append(names, span.Name)
		i = slices.IndexFunc(spans, func(s tracetest.SpanStub) bool { return s.SpanContext.SpanID() == span.Parent.SpanID() })
	}
	return names
}

func deliver(h http.Handler, request *http.Request) { h.ServeHTTP(httptest.NewRecorder(), request) }

func TestOneTraceRunsFromTheDeliveryToTheAPIAndTheStore(t *testing.T) {
	r := newRig(t)
	r.subscribe(archive.New(r.client, archive.Dir(t.TempDir()), r.Archive()), bbsigntest.WithTypes(events.TypeEnvelopeCompleted))
	r.complete(bbsigntest.Sample{})

	assert.Equal(t, []string{"DownloadSigned", "archive envelope", "dispatch envelope.completed", "receive envelope.completed"}, r.lineage("DownloadSigned"))
	assert.Contains(t, r.lineage("archive Put"), "receive envelope.completed")
	spans := r.spans.GetSpans()
	root := spans[len(spans)-1]
	assert.Equal(t, trace.SpanKindServer, root.SpanKind)
	for _, span := range spans {
		assert.Equal(t, root.SpanContext.TraceID(), span.SpanContext.TraceID(), span.Name)
		assert.NotEqual(t, codes.Error, span.Status.Code, span.Name)
	}
}

func TestDeliveriesAreCountedByTypeAndOutcome(t *testing.T) {
	r := newRig(t)
	h := r.handler(webhooks.Callbacks{
		EnvelopeExpired:   func(context.Context, *events.EnvelopeExpired) error { panic("bug") },
		EnvelopeCancelled: func(ctx context.Context, _ *events.EnvelopeCancelled) error { <-ctx.Done(); return ctx.Err() },
	}, webhooks.WithTimeout(time.Millisecond))
	sent := bbsigntest.NewEvent(events.TypeEnvelopeSent)
	for _, e := range []events.Event{sent, sent, bbsigntest.NewEvent(events.TypeEnvelopeExpired), bbsigntest.NewEvent(events.TypeEnvelopeCancelled), bbsigntest.NewEvent("new.type")} {
		deliver(h, bbsigntest.NewRequest("/", e, secret))
	}
	require.NoError(t, h.Close(t.Context()))
	deliver(h, bbsigntest.NewRequest("/", sent, secret))

	assert.Subset(t, r.metrics(), map[string]int64{
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=handled,bbsign.event.type=envelope.sent}":     1,
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=repeat,bbsign.event.type=envelope.sent}":      1,
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=handled,bbsign.event.type=_OTHER}":            1,
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=failed,bbsign.event.type=envelope.expired}":   1,
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=failed,bbsign.event.type=envelope.completed}": 0,
		"bbsign.webhook.deliveries{bbsign.delivery.outcome=unavailable}":                                 1,
		"bbsign.webhook.callback.duration{bbsign.event.type=envelope.sent}":                              1,
		"bbsign.webhook.callback.duration{bbsign.event.type=envelope.expired,error.type=panic}":          1,
		"bbsign.webhook.callback.duration{bbsign.event.type=envelope.cancelled,error.type=timeout}":      1,
	})
}

func TestAForgedRequestAddsNoSeriesAndJoinsNoTrace(t *testing.T) {
	r := newRig(t)
	h := r.handler(webhooks.Callbacks{})
	want := r.metrics()
	body := []byte(`{"id":"forged","type":"forged"}`)
	for outcome, signature := range map[string]string{
		"unsigned": "forged",
		"stale":    webhooks.Sign(body, time.Now().Add(-time.Hour), secret),
		"mismatch": webhooks.Sign(body, time.Now(), "a guess"),
		"invalid":  "",
	} {
		request := httptest.NewRequest(http.MethodPost, "/forged", bytes.NewReader(body))
		request.Header.Set(webhooks.SignatureHeader, signature)
		request.Header.Set("X-BBSign-Event-Type", "forged")
		request.Header.Set("Traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
		if signature == "" {
			request.Method = "forged"
		}
		deliver(h, request)
		want["bbsign.webhook.deliveries{bbsign.delivery.outcome="+outcome+"}"] = 1
	}
	assert.Equal(t, want, r.metrics())
	assert.NotRegexp(t, "forged|0af76519", r.recorded())
}

func TestCallsAreNamedByOperationAndRetriesAreCounted(t *testing.T) {
	r := newRig(t)
	r.srv.FailNext("listWorkspaces", client.Error{StatusCode: http.StatusBadGateway})
	_, err := r.client.ListWorkspaces(t.Context())
	require.NoError(t, err)
	_, err = r.client.GetEnvelope(t.Context(), "3b241101-e2bb-4255-8caf-4136c566a962")
	require.ErrorIs(t, err, client.ErrNotFound)

	assert.Equal(t, []string{"Token", "ListWorkspaces"}, r.lineage("Token"))
	assert.Subset(t, r.metrics(), map[string]int64{
		"bbsign.client.operation.duration{bbsign.operation=ListWorkspaces,http.response.status_code=200}":             1,
		"bbsign.client.operation.duration{bbsign.operation=GetEnvelope,error.type=404,http.response.status_code=404}": 1,
		"bbsign.client.retries{bbsign.operation=ListWorkspaces}":                                                      1,
	})
}

func TestTheArchivesMetricsFollowItsSyncs(t *testing.T) {
	r, dir := newRig(t), t.TempDir()
	signed := archive.New(r.client, archive.Dir(dir), r.Archive(attribute.String("agency", "north")), archive.WithLogger(quiet))
	sync := func() map[string]int64 {
		_, _ = signed.Sync(t.Context()) // the metrics say how it went
		return r.metrics()
	}
	const lastGood, standing = "bbsign.archive.sync.last_success{agency=north}", "bbsign.archive.sync.problems{agency=north,bbsign.archive.reason=certificate-pending}"

	r.srv.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusForbidden})
	series := sync()
	assert.Subset(t, series, map[string]int64{lastGood: 0})
	assert.EqualValues(t, 1, series["bbsign.archive.sync.duration{agency=north,error.type=error}"])

	id, err := r.srv.Seed(bbsigntest.Sample{})
	require.NoError(t, err)
	assert.InDelta(t, time.Now().Unix(), sync()[lastGood], 600)

	require.NoError(t, errors.Join(r.srv.DelayCertificate(id, 3*time.Hour), r.srv.SignAll(id)))
	assert.Subset(t, sync(), map[string]int64{standing: 2, "bbsign.archive.problems{agency=north,bbsign.archive.reason=certificate-pending}": 2}, "the certificate and the audit trail")

	r.srv.Advance(4 * time.Hour)
	require.NoError(t, os.Remove(filepath.Join(dir, id, "contract.pdf")))
	assert.Subset(t, sync(), map[string]int64{standing: 0, "bbsign.archive.repairs{agency=north,bbsign.archive.reason=missing}": 1})

	before := r.metrics()["bbsign.archive.missed{agency=north}"]
	r.complete(bbsigntest.Sample{})
	assert.Equal(t, before+1, sync()["bbsign.archive.missed{agency=north}"])
}

// recorded returns every span and metric as text.
func (r *rig) recorded() string {
	spans, err := json.Marshal(r.spans.GetSpans())
	require.NoError(r.t, err)
	return fmt.Sprint(string(spans), r.metrics())
}

func TestNothingPrivateIsRecorded(t *testing.T) {
	bearers := make(chan string, 1)
	r := newRig(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if bearer := req.Header.Get("Authorization"); bearer != "" {
				select {
				case bearers <- bearer[len("Bearer "):]:
				default:
				}
			}
			next.ServeHTTP(w, req)
		})
	}))
	r.subscribe(webhooks.All(archive.New(r.client, archive.Dir(t.TempDir()), r.Archive(), archive.WithLogger(quiet)), webhooks.Callbacks{
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			return errors.New(e.Signer.Name + e.Signer.Email)
		},
	}))
	r.srv.CutNextDownload()
	id := r.complete(bbsigntest.Sample{
		Title:   "Divorce settlement",
		Signers: []client.CreateSignerSpec{{Name: "Zoraida Quintero", Email: "zq@private.example"}},
		Files:   []bbsigntest.File{{Name: "custody.pdf", Content: bbsigntest.PDF("x")}},
	})
	mail, err := r.srv.Mail(id, "zq@private.example")
	require.NoError(t, err)
	_, err = r.client.GetSignedCopy(t.Context(), mail.Token)
	require.NoError(t, err)
	r.srv.FailNext("getSigningAccess", client.Error{StatusCode: http.StatusConflict, Code: "Zoraida", Message: "Zoraida has signed"})
	_, err = r.client.GetSigningAccess(t.Context(), mail.Token)
	require.Error(t, err)
	_, err = r.client.ListEnvelopes(t.Context(), client.ListEnvelopesParams{Title: "Divorce"})
	require.NoError(t, err)

	recorded := r.recorded()
	for _, span := range []string{"dispatch signer.signed", "GetSigningAccess", "DownloadSigned", "archive Put"} {
		require.Contains(t, recorded, span)
	}
	for kind, text := range map[string]string{
		"webhook secret": secret, "client secret": r.srv.ClientSecret, "bearer token": <-bearers, "signing token": mail.Token,
		"link": "127.0.0.1", "link's query": "X-Amz", "name": "Zoraida", "address": "private.example", "title": "Divorce", "file name": "custody",
	} {
		assert.NotContains(t, recorded, text, kind)
	}
}
