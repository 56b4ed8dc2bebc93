package bbsigntest_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	day       = 24 * time.Hour
	secret    = "the secret of these tests"
	ana, luis = "ana@example.com", "luis@example.com"
	absentID  = "00000000-0000-4000-8000-000000000000"
)

var twoSigners = []client.CreateSignerSpec{{Name: "Ana", Email: ana}, {Name: "Luis", Email: luis}}

// A fixture is a server, and a client that shows each refusal rather than retrying.
type fixture struct {
	*bbsigntest.Server
	tb  testing.TB
	ctx context.Context
	c   *client.Client
}

func start(tb testing.TB, opts ...bbsigntest.Option) *fixture {
	srv := bbsigntest.NewServer(opts...)
	tb.Cleanup(srv.Close)
	return &fixture{srv, tb, tb.Context(), srv.Client(client.WithMaxRetries(0))}
}

// ok returns the result of a call that must succeed.
func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// errOf returns the error of a call.
func errOf[T any](_ T, err error) error { return err }

func (f *fixture) refused(err error, status int, code client.ErrorCode) client.Error {
	f.tb.Helper()
	var refusal *client.Error
	require.ErrorAs(f.tb, err, &refusal)
	assert.Equal(f.tb, status, refusal.StatusCode, refusal.Message)
	assert.Equal(f.tb, code, refusal.Code, refusal.Message)
	return *refusal
}

func (f *fixture) sent() string { return ok(f.Seed(bbsigntest.Sample{})) }

func (f *fixture) signed(id string) string {
	f.tb.Helper()
	require.NoError(f.tb, f.SignAll(id))
	f.Settle()
	return id
}

func (f *fixture) completed() string { return f.signed(f.sent()) }

func (f *fixture) upload() string {
	return ok(f.c.UploadDocument(f.ctx, "lease.pdf", bytes.NewReader(bbsigntest.PDF("Lease")))).ID
}

// send creates an envelope from req, with a title and a document, and sends it.
func (f *fixture) send(req client.CreateEnvelopeRequest) string {
	req.Title = "Lease"
	if req.DocumentIDs == nil {
		req.DocumentIDs = []string{f.upload()}
	}
	return ok(f.c.SendEnvelope(f.ctx, ok(f.c.CreateEnvelope(f.ctx, req)).ID)).EnvelopeID
}

func (f *fixture) envelope(id string) *client.Envelope { return ok(f.c.GetEnvelope(f.ctx, id)) }

func (f *fixture) document(id string) client.Document {
	return ok(f.c.ListEnvelopeDocuments(f.ctx, id))[0]
}

func (f *fixture) token(id, signer string) string { return ok(f.Mail(id, signer)).Token }

// An answer is a response that has been read.
type answer struct {
	status int
	body   string
	err    error // from reading the body
}

// request makes a request with no client in between. Headers are name, value, name, value.
func request(method, target string, body io.Reader, headers ...string) answer {
	r := ok(http.NewRequest(method, target, body))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return answer{err: err}
	}
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, string(content), err}
}

func get(target string, headers ...string) answer {
	return request(http.MethodGet, target, nil, headers...)
}

func hash(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// An endpoint keeps what is delivered to it, and answers with a status that can change.
type endpoint struct {
	*bbsigntest.Subscription
	status atomic.Int32

	mu      sync.Mutex
	headers []http.Header
	bodies  [][]byte
}

func (f *fixture) listen(status int32, opts ...bbsigntest.SubscribeOption) *endpoint {
	e := &endpoint{}
	e.status.Store(status)
	e.Subscription = f.subscribe(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.headers, e.bodies = append(e.headers, r.Header), append(e.bodies, ok(io.ReadAll(r.Body)))
		w.WriteHeader(int(e.status.Load()))
	}), opts...)
	return e
}

func (f *fixture) subscribe(h http.Handler, opts ...bbsigntest.SubscribeOption) *bbsigntest.Subscription {
	receiver := httptest.NewServer(h)
	f.tb.Cleanup(receiver.Close)
	return f.Subscribe(receiver.URL, opts...)
}

func (e *endpoint) types() (types []events.Type) {
	for _, body := range e.bodies {
		types = append(types, ok(events.Parse(body)).Metadata().Type)
	}
	return types
}

// received returns the events of one Go type that reached e.
func received[E events.Event](e *endpoint) (found []E) {
	for _, body := range e.bodies {
		if event, is := ok(events.Parse(body)).(E); is {
			found = append(found, event)
		}
	}
	return found
}
