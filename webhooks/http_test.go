package webhooks_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// send makes one request to a real server and returns its status.
func send(t *testing.T, h http.Handler, method string, body io.Reader, signature ...string) int {
	t.Helper()
	srv := httptest.NewServer(h)
	defer srv.Close()
	req, err := http.NewRequestWithContext(t.Context(), method, srv.URL, body)
	require.NoError(t, err)
	req.Header[webhooks.SignatureHeader] = signature
	req.Header.Set("X-BBSign-Event-Id", "always the same")
	req.Header.Set("X-BBSign-Event-Type", "envelope.expired")
	resp, err := srv.Client().Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Empty(t, answer, "an answer reveals nothing")
	return resp.StatusCode
}

func TestAnswers(t *testing.T) {
	now := time.Now()
	sign := func(body []byte) string { return webhooks.Sign(body, now, secret) }
	sent, signed := fixture(t, events.TypeEnvelopeSent), fixture(t, events.TypeSignerSigned)
	failing, panicking := fixture(t, events.TypeEnvelopeExpired), fixture(t, events.TypeEnvelopeCancelled)
	empty := []byte(`{"id":"evt_1","type":"envelope.expired","data":{}}`)
	full := append(bytes.Repeat([]byte(" "), 1<<20-len(sent)), sent...)
	over := append([]byte(" "), full...)

	for name, tc := range map[string]struct {
		body      []byte
		signature string
		want      int
		wantLog   string
	}{
		"handled":       {sent, sign(sent), 200, ""},
		"no callback":   {signed, sign(signed), 200, ""},
		"no envelope":   {empty, sign(empty), 200, "no envelope"},
		"exactly 1 MiB": {full, sign(full), 200, ""},
		"not an event":  {[]byte(`["Ana"]`), sign([]byte(`["Ana"]`)), 400, "not a JSON object"},
		"no signature":  {sent, "", 401, "no X-BBSign-Signature header"},
		"malformed":     {sent, "v1=00", 401, "exactly one t"},
		"stale":         {sent, webhooks.Sign(sent, now.Add(-time.Hour), secret), 401, "3600 s behind"},
		"early":         {sent, webhooks.Sign(sent, now.Add(time.Hour), secret), 401, "3600 s ahead"},
		"forged":        {sent, sign(signed), 401, "does not match"},
		"huge header":   {sent, sign(sent) + strings.Repeat(",v2=x", 2000), 401, "over 8192 bytes"},
		"huge body":     {over, sign(over), 413, "limit is 1048576"},
		"failed":        {failing, sign(failing), 500, "callback's own"},
		"panicked":      {panicking, sign(panicking), 500, "http_test.go"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, webhooks.Callbacks{
				EnvelopeSent: func(context.Context, *events.EnvelopeSent) error { return nil },
				EnvelopeExpired: func(context.Context, *events.EnvelopeExpired) error {
					return fmt.Errorf("the callback's own: %w", events.ErrNotEvent)
				},
				EnvelopeCancelled: func(context.Context, *events.EnvelopeCancelled) error { panic("bug") },
			}, webhooks.WithClock(func() time.Time { return now }))
			assert.Equal(t, tc.want, send(t, r, http.MethodPost, bytes.NewReader(tc.body), tc.signature))
			assert.Equal(t, tc.want, webhooks.StatusCode(r.Receive(t.Context(), tc.signature, tc.body)))
			assert.Equal(t, tc.want/100 == 4, r.dispatched.Load() == 0)

			log := r.log.String()
			assert.Contains(t, log, tc.wantLog)
			assert.Equal(t, tc.wantLog == "", log == "")
			assert.NotRegexp(t, "Ana|Contrato|"+secret, log)
		})
	}
}

func TestOnlyPOST(t *testing.T) {
	r := newRig(t, webhooks.Callbacks{})
	assert.Equal(t, 405, send(t, r, http.MethodPut, bytes.NewReader(probe(1)), webhooks.Sign(probe(1), time.Now(), secret)))
}

func TestUnsignedHeadersDoNotDeduplicate(t *testing.T) {
	r := newRig(t, webhooks.Callbacks{})
	for _, id := range []int{1, 2, 1} {
		assert.Equal(t, 200, send(t, r, http.MethodPost, bytes.NewReader(probe(id)), webhooks.Sign(probe(id), time.Now(), secret)))
	}
	assert.EqualValues(t, 2, r.dispatched.Load())
}

func TestAHeaderSplitAtItsCommasVerifies(t *testing.T) {
	values := strings.Split(webhooks.Sign(probe(1), time.Now(), "newer", secret), ",")
	assert.Equal(t, 200, send(t, newRig(t, webhooks.Callbacks{}), http.MethodPost, bytes.NewReader(probe(1)), values...))
}

func TestTheLogBlamesMiddlewareThatReadTheBody(t *testing.T) {
	for _, body := range []io.Reader{bytes.NewReader(probe(1)), io.MultiReader(bytes.NewReader(probe(1)))} {
		r := newRig(t, webhooks.Callbacks{})
		greedy := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			_, _ = io.Copy(io.Discard, req.Body)
			r.ServeHTTP(w, req)
		})
		assert.Equal(t, 401, send(t, greedy, http.MethodPost, body, webhooks.Sign(probe(1), time.Now(), secret)))
		assert.Contains(t, r.log.String(), "already been read")
	}
}

func TestTheLogBlamesAContentEncoding(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(probe(1))
	require.NoError(t, errors.Join(err, w.Close()))
	for want, signed := range map[int][]byte{401: probe(1), 400: zipped.Bytes()} {
		r := newRig(t, webhooks.Callbacks{})
		proxy := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			req.Header.Set("Content-Encoding", "gzip")
			r.ServeHTTP(w, req)
		})
		assert.Equal(t, want, send(t, proxy, http.MethodPost, bytes.NewReader(zipped.Bytes()), webhooks.Sign(signed, time.Now(), secret)))
		assert.Contains(t, r.log.String(), `Content-Encoding \"gzip\"`)
	}
}

func TestAnUnsignedRequestIsAnsweredWhileItsBodyStalls(t *testing.T) {
	srv := httptest.NewServer(newRig(t, webhooks.Callbacks{}))
	defer srv.Close()
	conn, err := net.Dial("tcp", srv.Listener.Addr().String())
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 5000\r\n\r\n{")
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer resp.Body.Close()
	assert.Equal(t, http.StatusUnauthorized, resp.StatusCode)
}

func TestHopelessInputIsNotReadOn(t *testing.T) {
	fresh := webhooks.Sign(nil, time.Now(), "a guess")
	for _, tc := range []struct {
		length         int64
		signature      string
		want, wantRead int
	}{
		{5000, fresh, 413, 0},
		{-1, fresh, 413, 101},
		{50, "", 401, 0},
		{50, "t=1", 401, 0},
		{50, webhooks.Sign(nil, time.Now().Add(-time.Hour), secret), 401, 0},
		{50, strings.Repeat("x", 9000), 401, 0},
	} {
		body := bytes.NewReader(make([]byte, 5000))
		req := httptest.NewRequest(http.MethodPost, "/", body)
		req.ContentLength = tc.length
		req.Header.Set(webhooks.SignatureHeader, tc.signature)
		answer := httptest.NewRecorder()
		newRig(t, webhooks.Callbacks{}, webhooks.WithMaxBodyBytes(100)).ServeHTTP(answer, req)
		assert.Equal(t, tc.want, answer.Code)
		assert.Equal(t, "close", answer.Header().Get("Connection"), "or net/http would read on")
		assert.Equal(t, tc.wantRead, 5000-body.Len())
	}
}
