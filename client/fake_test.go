package client_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

const (
	someID       = "3b241101-e2bb-4255-8caf-4136c566a962"
	clientSecret = "the+client/secret"
	signingToken = "the/signing token"
)

// A fake is a hand-made bb-sign: a token endpoint, and a handler for all else.
type fake struct {
	*client.Client
	url           string
	opts          []client.Option
	token         http.HandlerFunc // replaces the token endpoint
	tokens, calls atomic.Int32
	log           bytes.Buffer
	unreachable   atomic.Int32 // how many of the next dials fail
}

// newFake serves over in-memory connections, so that it also works on synctest's clock.
func newFake(t testing.TB, api http.HandlerFunc) *fake {
	t.Helper()
	f := &fake{url: "http://127.0.0.1"}
	pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	var open sync.WaitGroup
	srv := &http.Server{Handler: f.route(api), ErrorLog: log.New(io.Discard, "", 0), ConnState: func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			open.Add(1)
		case http.StateClosed:
			open.Done()
		}
	}}
	go func() { _ = srv.Serve(pipes) }()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		if f.unreachable.Add(-1) >= 0 {
			return nil, &net.OpError{Op: "dial", Err: os.ErrNotExist}
		}
		return pipes.dial()
	}}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		require.NoError(t, srv.Close())
		open.Wait() // a connection may linger, and synctest's clock stops with the test
	})
	f.connect(t, []client.Option{client.WithHTTPClient(&http.Client{Transport: transport})})
	return f
}

// newTCPFake serves on loopback to a client with its default transport.
func newTCPFake(t testing.TB, api http.HandlerFunc, opts ...client.Option) *fake {
	t.Helper()
	f := &fake{}
	srv := httptest.NewServer(f.route(api))
	t.Cleanup(srv.Close)
	f.url = srv.URL
	f.connect(t, opts)
	return f
}

func (f *fake) connect(t testing.TB, opts []client.Option) {
	t.Helper()
	f.opts = append(f.opts, opts...)
	var err error
	f.Client, err = client.New(append([]client.Option{
		client.WithEndpoints(f.url, f.url+"/token"),
		client.WithCredentials("id", clientSecret),
		client.WithLogger(slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug}))),
	}, f.opts...)...)
	require.NoError(t, err)
}

func (f *fake) route(api http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			f.calls.Add(1)
			api(w, r)
			return
		}
		if f.tokens.Add(1); f.token != nil {
			f.token(w, r)
		} else {
			f.grant(w)
		}
	}
}

func (f *fake) grant(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":"bearer-%d","token_type":"Bearer","expires_in":300}`, f.tokens.Load())
}

// inTurn answers each request with the next handler, and then keeps to the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var n atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(n.Add(1)), len(handlers))-1](w, r)
	}
}

func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func refuse(status int, code client.ErrorCode, headers ...string) http.HandlerFunc {
	return answer(status, fmt.Sprintf(`{"status":%d,"code":%q,"message":"no","path":"/api"}`, status, code), headers...)
}

// success has the required fields of an envelope, an upload, evidence links and a verdict on a file.
var success = answer(200, `{"id":"`+someID+`","orgId":"","title":"","status":"DRAFT","signers":[],"documentCount":0,
	"sequentialSigning":false,"otpRequired":false,"labels":{},"archived":false,"createdAt":"2026-11-03T09:15:00Z",
	"retention":{"deletesAt":"2027-11-04T00:00:00Z"},"filename":"","contentType":"","match":true,"sha256":"",
	"downloadUrl":"","auditTrailUrl":"","auditTrailSha256":"","urlExpiresAt":"2026-11-03T09:20:00Z"}`)

func cut(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	panic(http.ErrAbortHandler)
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) dial() (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
