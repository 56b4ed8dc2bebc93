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

// The callback consults its context, as a database call does. Each event is new to the
// handler, and its memory of ids is full. The peer has no timeout, and does not deduplicate.
func BenchmarkServeHTTP(b *testing.B) {
	peer := newStandard(b)
	var handled [2]atomic.Int64
	handler, err := webhooks.NewHandler(secret, webhooks.Callbacks{SignerSigned: func(ctx context.Context, _ *events.SignerSigned) error {
		ctx.Done()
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
		r.Context().Done()
		handled[1].Add(1)
		w.WriteHeader(http.StatusOK)
	})

	newRound := func() []runner {
		var bodies [][]byte
		var ours, theirs []http.Header
		for _, d := range deliveries(b, small, small.calls()) {
			header := http.Header{}
			header.Set(webhooks.SignatureHeader, d.signature)
			bodies, ours, theirs = append(bodies, d.body), append(ours, header), append(theirs, d.standardHeaders(b, peer))
		}
		return []runner{posting("ours", handler, bodies, ours), posting("standard", minimal, bodies, theirs)}
	}
	for handled[0].Load() < 300_000 {
		post := newRound()[0].prepare()
		for i := range small.calls() {
			require.NoError(b, post(i))
		}
	}
	handled[0].Store(0)

	raceOn(b, runtime.GOMAXPROCS(0), small.calls(), newRound)
	require.Equal(b, handled[1].Load(), handled[0].Load(), "no event was skipped as a repeat")
}

func posting(name string, h http.Handler, bodies [][]byte, headers []http.Header) runner {
	return runner{name, func() func(int) error {
		var body bytes.Reader
		var answer status
		req := &http.Request{Method: http.MethodPost, Body: io.NopCloser(&body)}
		return func(i int) error {
			body.Reset(bodies[i])
			req.Header, req.ContentLength = headers[i], body.Size()
			if h.ServeHTTP(&answer, req); answer != http.StatusOK {
				return fmt.Errorf("answered %d", answer)
			}
			return nil
		}
	}}
}

// status is a ResponseWriter that costs nothing.
type status int

func (*status) Header() http.Header         { return http.Header{} }
func (*status) Write(p []byte) (int, error) { return len(p), nil }
func (s *status) WriteHeader(code int)      { *s = status(code) }
