package client_test

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// overHTTP2 starts srv, and returns a client with a transport of the user's own.
func overHTTP2(t *testing.T, srv *httptest.Server, opts ...client.Option) *fake {
	t.Helper()
	srv.EnableHTTP2 = true
	srv.StartTLS()
	t.Cleanup(srv.Close)
	f := &fake{url: srv.URL}
	f.connect(t, append(opts, client.WithHTTPClient(srv.Client()), client.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "own"}))))
	return f
}

// resetEachStream is an HTTP/2 server that answers each request with PROTOCOL_ERROR.
func resetEachStream(conn io.ReadWriter, requests *atomic.Int32) {
	const headers, reset, settings, protocolError = 1, 3, 4, 1
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
	for frame := make([]byte, 9); ; {
		if _, err := io.ReadFull(conn, frame); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(frame)>>8))
		if frame[3] == headers {
			requests.Add(1)
			_, _ = conn.Write(append(append([]byte{0, 0, 4, reset, 0}, frame[5:]...), 0, 0, 0, protocolError))
		}
	}
}

func TestAWriteIsNotReplayedAfterAnHTTP2Reset(t *testing.T) {
	var requests atomic.Int32
	srv := httptest.NewUnstartedServer(nil)
	srv.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetEachStream(conn, &requests) },
	}
	f := overHTTP2(t, srv)
	defer srv.CloseClientConnections()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()

	require.ErrorIs(t, f.write(ctx), client.ErrOutcomeUnknown)
	require.ErrorIs(t, f.CancelEnvelope(ctx, someID), client.ErrOutcomeUnknown)
	assert.EqualValues(t, 2, requests.Load())
}

func TestAStallOverHTTP2IsNotACancellation(t *testing.T) {
	f := overHTTP2(t, httptest.NewUnstartedServer(http.HandlerFunc(hang)), client.WithStallTimeout(50*time.Millisecond), client.WithMaxRetries(0))
	_, download := f.DownloadSigned(t.Context(), someID, f.document("/file"), io.Discard)
	for _, err := range []error{download, f.read(t.Context())} {
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.NotErrorIs(t, err, context.Canceled)
	}
}
