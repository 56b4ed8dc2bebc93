package main_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestServeHasTheMetricsThatTheDocsList(t *testing.T) {
	s := newShell(t)
	receiver, address := s.serve("--metrics-listen", "127.0.0.1:0", "--sync-every", "100ms")
	metrics := receiver.await(`serving metrics" url=(\S+)`)
	assert.Equal(t, http.StatusNotFound, status(t, http.MethodGet, strings.Replace(address, "/webhooks/bb-sign", "/metrics", 1), nil))

	// A delivery, a retry, a problem and a repair.
	s.ok("trigger", "webhook.test", "--to", address)
	s.srv.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusBadGateway})
	id := s.seed(bbsigntest.Sample{})
	require.NoError(t, s.srv.DelayCertificate(id, time.Hour))
	require.NoError(t, s.srv.SignAll(id))
	require.Eventually(t, func() bool { _, err := os.Stat(s.path("signed", id, "manifest.json")); return err == nil }, time.Minute, 10*time.Millisecond)
	require.NoError(t, os.Remove(s.path("signed", id, "contract.pdf")))

	page, err := os.ReadFile("../../docs/telemetry.md")
	require.NoError(t, err)
	documented := slices.DeleteFunc(captures("(?m)^\\| `(bbsign_\\w+)`", string(page)), func(name string) bool { return strings.HasPrefix(name, "bbsign_inbox") })
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		answer, err := http.Get(metrics)
		require.NoError(t, err)
		defer answer.Body.Close()
		scraped, err := io.ReadAll(answer.Body)
		require.NoError(t, err)
		assert.ElementsMatch(t, documented, captures(`# TYPE (bbsign_\w+)`, string(scraped)))
	}, 30*time.Second, 50*time.Millisecond)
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
