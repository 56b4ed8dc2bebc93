package otelbbsign_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func Example() {
	spans := tracetest.NewInMemoryExporter()
	t := otelbbsign.New(otelbbsign.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))))

	srv := bbsigntest.NewServer()
	defer srv.Close()
	c := srv.Client(t.Client())
	h, err := webhooks.NewHandler("the secret", webhooks.Callbacks{
		EnvelopeSent: func(ctx context.Context, _ *events.EnvelopeSent) error {
			_, err := c.ListWorkspaces(ctx)
			return err
		},
	}, t.Handler())
	if err != nil {
		log.Panic(err)
	}

	h.ServeHTTP(httptest.NewRecorder(), bbsigntest.NewRequest("/", bbsigntest.NewEvent(events.TypeEnvelopeSent), "the secret"))
	for _, span := range spans.GetSpans() { // in the order that they ended
		fmt.Println(span.Name)
	}
	// Output:
	// Token
	// ListWorkspaces
	// dispatch envelope.sent
	// receive envelope.sent
}
