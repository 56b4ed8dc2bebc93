package proof_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/sample"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const soakSecret = "the soak test's secret"

func TestAMillionMixedRequests(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const senders, phases, perPhase = 8, 4, 250_000
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()

	var handled, good atomic.Int64
	handler, err := webhooks.NewHandler(soakSecret, webhooks.Callbacks{SignerSigned: func(context.Context, *events.SignerSigned) error {
		handled.Add(1)
		return nil
	}}, webhooks.WithLogger(slog.New(slog.DiscardHandler)))
	require.NoError(t, err)
	srv := httptest.NewServer(handler)
	defer srv.Close()

	var heaps []float64
	for phase := range uint64(phases) {
		var group errgroup.Group
		for n := range uint64(senders) {
			group.Go(func() error {
				s := sender{address: srv.Listener.Addr().String(), source: sample.New(phase*senders + n), good: &good}
				defer s.hangUp()
				for range perPhase / senders {
					if err := errors.Join(ctx.Err(), s.sendOne()); err != nil {
						return err
					}
				}
				return nil
			})
		}
		require.NoError(t, group.Wait())
		heaps = append(heaps, liveMegabytes())
	}

	t.Logf("live heap after each %d requests: %.1f MB", perPhase, heaps)
	assert.Equal(t, good.Load(), handled.Load(), "each good event ran once, and nothing else ran")
	assert.Less(t, heaps[3], heaps[1]+3, "memory is flat once the handler remembers all the ids that it can")
}

func liveMegabytes() float64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// A sender writes HTTP by hand, so that it can lie about a length and read the answer.
type sender struct {
	address string
	source  sample.Source
	good    *atomic.Int64
	last    []byte

	conn    net.Conn
	answers *bufio.Reader
}

func (s *sender) sendOne() error {
	sign := func(body []byte) string { return webhooks.Sign(body, time.Now(), soakSecret) }
	fresh := sample.JSON(s.source.Event(events.TypeSignerSigned, 0))
	switch n := s.source.IntN(1000); {
	case n < 600 || s.last == nil:
		s.last = fresh
		s.good.Add(1)
		return s.expect(http.StatusOK, sign(fresh), sized(fresh))
	case n < 750:
		return s.expect(http.StatusOK, sign(s.last), sized(s.last))
	case n < 850:
		return s.expect(http.StatusUnauthorized, sign(s.last), sized(fresh))
	case n < 920:
		return s.expect(http.StatusUnauthorized, webhooks.Sign(fresh, time.Now(), "a guess"), sized(fresh))
	case n < 980:
		return s.expect(http.StatusUnauthorized, webhooks.Sign(fresh, time.Now().Add(-time.Hour), soakSecret), sized(fresh))
	case n < 995:
		return s.expect(http.StatusUnauthorized, sign(fresh)+string(bytes.Repeat([]byte(",v2=x"), 2000)), sized(fresh))
	case n < 999:
		return s.expect(http.StatusRequestEntityTooLarge, sign(fresh), []byte("Content-Length: 2000000\r\n\r\n"))
	}
	return s.expect(http.StatusRequestEntityTooLarge, sign(fresh), endless)
}

func sized(body []byte) []byte {
	return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

// endless states no length, passes the limit and never ends, so a handler that read on would not answer.
var endless = fmt.Appendf(nil, "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", webhooks.DefaultMaxBodyBytes+1, make([]byte, webhooks.DefaultMaxBodyBytes+1))

// expect sends a request that ends with rest: its last header and its body.
func (s *sender) expect(status int, signature string, rest []byte) (err error) {
	if s.conn == nil {
		if s.conn, err = net.Dial("tcp", s.address); err != nil {
			return err
		}
		s.answers = bufio.NewReader(s.conn)
	}
	if err := s.conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(s.conn, "POST / HTTP/1.1\r\nHost: receiver\r\n%s: %s\r\n%s", webhooks.SignatureHeader, signature, rest); err != nil {
		return err
	}
	answer, err := http.ReadResponse(s.answers, nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.Close { // as after an oversized request, whose rest is never read
		s.hangUp()
	}
	if answer.StatusCode != status {
		return fmt.Errorf("answered %d, want %d", answer.StatusCode, status)
	}
	return nil
}

func (s *sender) hangUp() {
	if s.conn != nil {
		_ = s.conn.Close()
		s.conn = nil
	}
}
