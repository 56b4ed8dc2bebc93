package proof_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestOneTraceCrossesAnInboxThatRestarts(t *testing.T) {
	spans := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))
	telemetry, path := otelbbsign.New(otelbbsign.WithTracerProvider(provider)), filepath.Join(t.TempDir(), "inbox.db")
	open := func(d webhooks.Dispatcher) *inbox.Inbox {
		box, err := inboxsqlite.Open(t.Context(), path, d, inbox.WithTracerProvider(provider), inbox.WithLogger(slog.New(slog.DiscardHandler)))
		require.NoError(t, err)
		return box
	}
	srv := bbsigntest.NewServer()
	defer srv.Close()

	// The first process acknowledges the event, and stops before its callback has finished.
	first := open(webhooks.DispatcherFunc(func(ctx context.Context, _ events.Event) error { <-ctx.Done(); return ctx.Err() }))
	h, err := webhooks.NewHandler("secret", first, telemetry.Handler())
	require.NoError(t, err)
	receiver := httptest.NewServer(h)
	defer receiver.Close()
	srv.Subscribe(receiver.URL, bbsigntest.WithSecret("secret"), bbsigntest.WithTypes(events.TypeEnvelopeCompleted))
	id, err := srv.Seed(bbsigntest.Sample{})
	require.NoError(t, err)
	require.NoError(t, srv.SignAll(id))
	srv.Settle()
	now, cancel := context.WithCancel(t.Context())
	cancel()
	_ = first.Close(now) // it says that the callback was interrupted

	second := open(archive.New(srv.Client(telemetry.Client()), archive.Dir(t.TempDir()), telemetry.Archive()))
	require.Eventually(t, func() bool { return lineage(spans.GetSpans(), "archive envelope") != nil }, time.Minute, 10*time.Millisecond)
	require.NoError(t, second.Close(t.Context()))

	toDelivery := []string{"archive envelope", "process envelope.completed", "store envelope.completed", "dispatch envelope.completed", "receive envelope.completed"}
	assert.Equal(t, toDelivery, lineage(spans.GetSpans(), "DownloadSigned")[1:])
	assert.Contains(t, lineage(spans.GetSpans(), "archive Put"), "receive envelope.completed")
}

// lineage returns the names from the first span of this name up to its root.
func lineage(spans tracetest.SpanStubs, name string) (names []string) {
	for i := slices.IndexFunc(spans, func(s tracetest.SpanStub) bool { return s.Name == name }); i >= 0; {
		names = append(names, spans[i].Name)
		parent := spans[i].Parent.SpanID()
		i = slices.IndexFunc(spans, func(s tracetest.SpanStub) bool { return s.SpanContext.SpanID() == parent })
	}
	return names
}
