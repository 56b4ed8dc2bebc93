package speed_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// There are more events than the handler remembers, so each is new to it, and its memory
// of ids is full: the slowest state. The peer does not deduplicate at all.
func BenchmarkServeHTTP(b *testing.B) {
	const distinct = 300_000
	peer := newStandard(b)
	bodies, ours, theirs := make([][]byte, distinct), make([]http.Header, distinct), make([]http.Header, distinct)
	for i, d := range deliveries(b, small, distinct) {
		bodies[i], ours[i], theirs[i] = d.body, http.Header{}, d.standardHeaders(b, peer)
		ours[i].Set(webhooks.SignatureHeader, d.signature)
	}

	var handled [2]atomic.Int64
	handler, err := webhooks.NewHandler(secret, webhooks.Callbacks{SignerSigned: func(context.Context, *events.SignerSigned) error {
		handled[0].Add(1)
		return nil
	}})
	require.NoError(b, err)
	minimal := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(io.LimitReader(r.Body, 1<<20))
		if err != nil || peer.Verify(body, r.Header) != nil || json.Unmarshal(body, new(events.WebhookEvent)) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		handled[1].Add(1)
		w.WriteHeader(http.StatusOK)
	})

	serve := func(name string, h http.Handler, headers []http.Header) runner {
		return runner{name, func() func(int) error {
			var body bytes.Reader
			var answer status
			req := &http.Request{Method: http.MethodPost, Body: io.NopCloser(&body)}
			return func(i int) error {
				i %= distinct
				body.Reset(bodies[i])
				req.Header, req.ContentLength = headers[i], body.Size()
				if h.ServeHTTP(&answer, req); answer != http.StatusOK {
					return fmt.Errorf("answered %d", answer)
				}
				return nil
			}
		}}
	}
	runners := []runner{serve("ours", handler, ours), serve("standard", minimal, theirs)}
	fill := runners[0].prepare()
	for i := range distinct {
		require.NoError(b, fill(i))
	}
	handled[0].Store(0)

	race(b, runtime.GOMAXPROCS(0), small.calls(), runners...)
	require.Equal(b, handled[1].Load(), handled[0].Load(), "no event was skipped as a repeat")
}

// status is a ResponseWriter that costs nothing.
type status int

func (*status) Header() http.Header         { return http.Header{} }
func (*status) Write(p []byte) (int, error) { return len(p), nil }
func (s *status) WriteHeader(code int)      { *s = status(code) }
