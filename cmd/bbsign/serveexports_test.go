package main_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func readDoc(t *testing.T, name string) string {
	page, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return string(page)
}

// inboxMetrics returns a Prometheus endpoint for an inbox that has run one event.
func inboxMetrics(t *testing.T) string {
	registry := prometheus.NewRegistry()
	exporter, err := otelprometheus.New(otelprometheus.WithRegisterer(registry))
	require.NoError(t, err)
	box, err := inboxsqlite.Open(t.Context(), filepath.Join(t.TempDir(), "inbox.db"), webhooks.DispatcherFunc(func(context.Context, events.Event) error { return nil }),
		inbox.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter))))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, box.Close(context.Background())) })
	require.NoError(t, box.Dispatch(t.Context(), bbsigntest.NewEvent(events.TypeEnvelopeSent)))
	endpoint := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	t.Cleanup(endpoint.Close)
	return endpoint.URL
}

func scrape(t require.TestingT, address string) string {
	answer, err := http.Get(address)
	require.NoError(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return string(text)
}

func TestTheDocsAndTheAlertRulesNameRealMetrics(t *testing.T) {
	s := newShell(t)
	receiver, address := s.serve("--metrics-listen", "127.0.0.1:0", "--sync-every", "100ms")
	ofServe, ofInbox := receiver.await(`serving metrics" url=(\S+)`), inboxMetrics(t)
	assert.Equal(t, http.StatusNotFound, status(t, http.MethodGet, strings.Replace(address, "/webhooks/bb-sign", "/metrics", 1)))

	// A delivery, a retry and a problem.
	s.ok("trigger", "webhook.test", "--to", address)
	s.srv.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusBadGateway})
	id := s.seed(bbsigntest.Sample{})
	require.NoError(t, s.srv.DelayCertificate(id, time.Hour))
	require.NoError(t, s.srv.SignAll(id))

	var scraped string
	documented := captures("(?m)^\\| `(bbsign_\\w+)`", readDoc(t, "telemetry.md"))
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		scraped = scrape(t, ofServe) + scrape(t, ofInbox)
		assert.ElementsMatch(t, documented, captures(`# TYPE (bbsign_\w+)`, scraped))
	}, time.Minute, 50*time.Millisecond)

	rules := captures("(?s)```yaml(.*?)```", readDoc(t, "deploying.md"))
	require.Len(t, rules, 1)
	selectors := regexp.MustCompile(`(bbsign_\w+)(?:\{(.*?)\})?`).FindAllStringSubmatch(rules[0], -1)
	require.NotEmpty(t, selectors)
	for _, selector := range selectors {
		name := selector[1]
		assert.Regexp(t, `(?m)^`+name+`[{ ]`, scraped)
		for _, matcher := range regexp.MustCompile(`(\w+)[=!~]+"(.*?)"`).FindAllStringSubmatch(selector[2], -1) {
			for value := range strings.SplitSeq(matcher[2], "|") {
				assert.Regexp(t, `(?m)^`+name+`\{.*`+matcher[1]+`="`+value+`"`, scraped)
			}
		}
	}
}

// deliverAndStop has serve take one delivery, and flush its telemetry as it stops.
func (s shell) deliverAndStop() {
	receiver, address := s.serve()
	s.ok("trigger", "webhook.test", "--to", address)
	receiver.signal(os.Interrupt)
	receiver.exits(0)
}

func TestServeExportsOverOTLP(t *testing.T) {
	s := newShell(t)
	received := map[string]*output{"/v1/traces": {}, "/v1/metrics": {}}
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(received[r.URL.Path], r.Body) }))
	defer sink.Close()
	s = s.with("OTEL_EXPORTER_OTLP_ENDPOINT="+sink.URL, "OTEL_SERVICE_NAME=contracts")

	s.with("OTEL_SDK_DISABLED=True").deliverAndStop()
	assert.Empty(t, received["/v1/traces"].String()+received["/v1/metrics"].String())
	s.deliverAndStop()
	assert.Regexp(t, "(?s)contracts.*receive _OTHER", received["/v1/traces"].String())
	assert.Contains(t, received["/v1/metrics"].String(), "bbsign.webhook.deliveries")

	serve := []string{"serve", "--listen", "127.0.0.1:0", "--archive", "signed"}
	assert.Contains(t, s.with("OTEL_EXPORTER_OTLP_PROTOCOL=http/json").fails(serve...), "it can be http/protobuf or grpc")
	assert.Contains(t, s.with("OTEL_METRICS_EXPORTER=prometheus").fails(serve...), "--metrics-listen")
	assert.Contains(t, s.with(`OTEL_EXPORTER_OTLP_ENDPOINT="`+sink.URL+`"`).fails(serve...), "is not a URL")
}

type traceCollector struct {
	collector.UnimplementedTraceServiceServer
	received output
}

func (c *traceCollector) Export(_ context.Context, r *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	_, err := io.WriteString(&c.received, r.String())
	return &collector.ExportTraceServiceResponse{}, err
}

func TestServeExportsOverGRPC(t *testing.T) {
	s := newShell(t)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server, traces := grpc.NewServer(), &traceCollector{}
	collector.RegisterTraceServiceServer(server, traces)
	go func() { _ = server.Serve(l) }()
	defer server.Stop()

	s.with("OTEL_EXPORTER_OTLP_ENDPOINT=http://"+l.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_METRICS_EXPORTER=none").deliverAndStop()
	assert.Contains(t, traces.received.String(), "receive _OTHER")
}
