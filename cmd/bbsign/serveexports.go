package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
)

const (
	metricsPath = "/metrics"
	// flushTimeout and shutdownGrace together stay under 30 seconds.
	flushTimeout = 4 * time.Second
)

// exports sends serve's traces and metrics to Prometheus and over OTLP.
type exports struct {
	telemetry *otelbbsign.Telemetry
	metrics   http.Handler // nil without Prometheus
	shutdowns []func(context.Context) error
}

func startExports(ctx context.Context, withPrometheus bool) (*exports, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("telemetry is being lost", "error", err) }))
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "bbsign"), attribute.String("service.version", version())), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	spans, spansErr := spanExporter(ctx)
	pushed, pushedErr := metricExporter(ctx)
	if err := cmp.Or(spansErr, pushedErr); err != nil {
		return nil, err
	}

	var e exports
	var providers []otelbbsign.Option
	if spans != nil {
		p := sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(spans))
		providers, e.shutdowns = append(providers, otelbbsign.WithTracerProvider(p)), append(e.shutdowns, p.Shutdown)
	}
	var readers []sdkmetric.Option
	if pushed != nil {
		readers = append(readers, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(pushed)))
	}
	if withPrometheus {
		scraped, err := prometheus.New(prometheus.WithoutScopeInfo())
		if err != nil {
			return nil, err
		}
		mux := http.NewServeMux()
		mux.Handle("GET "+metricsPath, promhttp.Handler())
		readers, e.metrics = append(readers, sdkmetric.WithReader(scraped)), mux
	}
	if readers != nil {
		p := sdkmetric.NewMeterProvider(append(readers, sdkmetric.WithResource(service))...)
		providers, e.shutdowns = append(providers, otelbbsign.WithMeterProvider(p)), append(e.shutdowns, p.Shutdown)
	}
	e.telemetry = otelbbsign.New(providers...)
	return &e, nil
}

// stop sends what is still buffered. A collector that is down is logged, and fails nothing.
func (e *exports) stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	var flushing sync.WaitGroup
	for _, shutdown := range e.shutdowns {
		flushing.Go(func() {
			if err := shutdown(ctx); err != nil {
				otel.Handle(err)
			}
		})
	}
	flushing.Wait()
}

func spanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch protocol, err := otlpProtocol("TRACES"); protocol {
	case otlpHTTP:
		return otlptracehttp.New(ctx)
	case otlpGRPC:
		return otlptracegrpc.New(ctx)
	default:
		return nil, err
	}
}

func metricExporter(ctx context.Context) (sdkmetric.Exporter, error) {
	switch protocol, err := otlpProtocol("METRICS"); protocol {
	case otlpHTTP:
		return otlpmetrichttp.New(ctx)
	case otlpGRPC:
		return otlpmetricgrpc.New(ctx)
	default:
		return nil, err
	}
}

const otlpHTTP, otlpGRPC = "http/protobuf", "grpc"

// otlpProtocol reads the standard variables that the exporters leave to the program. It
// returns "" unless they ask for the signal, which is TRACES or METRICS, to be exported.
func otlpProtocol(signal string) (string, error) {
	get := func(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }
	setting := func(name string) string {
		return cmp.Or(get("OTEL_EXPORTER_OTLP_"+signal+"_"+name), get("OTEL_EXPORTER_OTLP_"+name))
	}
	exporter, endpoint, protocol := get("OTEL_"+signal+"_EXPORTER"), setting("ENDPOINT"), cmp.Or(setting("PROTOCOL"), otlpHTTP)
	switch u, err := url.Parse(endpoint); {
	case get("OTEL_SDK_DISABLED") == "true", exporter == "none", exporter == "" && endpoint == "":
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_%s_EXPORTER is %q: it can be otlp or none, and --metrics-listen serves Prometheus", signal, exporter)
	case protocol != otlpHTTP && protocol != otlpGRPC:
		return "", fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q: it can be %s or %s", protocol, otlpHTTP, otlpGRPC)
	case endpoint != "" && (err != nil || u.Host == ""):
		return "", errors.New("OTEL_EXPORTER_OTLP_ENDPOINT is not a URL such as http://collector:4318, with no quotes")
	}
	return protocol, nil
}
