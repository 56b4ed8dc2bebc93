package main

import (
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/sdk/metric"
)

// serveMetrics gives Prometheus the SDK's metrics, on a port that the public cannot reach.
func serveMetrics(addr string) error {
	exporter, err := prometheus.New(prometheus.WithoutScopeInfo())
	if err != nil {
		return err
	}
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(exporter)))
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	slog.Info("serving metrics", "address", listener.Addr())
	server := &http.Server{Handler: promhttp.Handler(), ReadTimeout: 10 * time.Second}
	go func() { slog.Error("metrics are no longer served", "error", server.Serve(listener)) }()
	return nil
}
