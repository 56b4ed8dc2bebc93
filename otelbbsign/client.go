package otelbbsign

import (
	"context"
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

const operationKey = attribute.Key("bbsign.operation")

// Client returns the option that instruments a [client.Client]. It takes the place of an
// otelhttp transport, which would record signers' tokens and download links in url.full.
func (t *Telemetry) Client() client.Option {
	calls := t.timer(trace.SpanKindClient, "bbsign.client.operation.duration", "How long a call of bb-sign took, with its retries.")
	retries := t.counter("bbsign.client.retries", "{retry}", "Attempts after an operation's first.")

	return client.WithTrace(client.Trace{
		Call: func(ctx context.Context, operation string) (context.Context, func(int, error)) {
			ctx, end := calls.start(ctx, operation)
			return ctx, func(status int, err error) {
				failure, labels := errorType(err), []attribute.KeyValue{operationKey.String(operation)}
				if status != 0 {
					labels = append(labels, statusCodeKey.Int(status))
				}
				if err != nil && status >= http.StatusBadRequest {
					failure = strconv.Itoa(status)
				}
				end(failure, labels...)
			}
		},
		Retry: func(ctx context.Context, operation string) {
			retries.Add(ctx, 1, metric.WithAttributes(operationKey.String(operation)))
			trace.SpanFromContext(ctx).AddEvent("retry")
		},
	})
}
