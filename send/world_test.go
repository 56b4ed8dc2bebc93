package send_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// A world is an emulator, a ledger, and a network between them that a test can spoil.
type world struct {
	t       *testing.T
	srv     *bbsigntest.Server
	dir     string
	ledger  send.Ledger
	network atomic.Pointer[network]
}

// A network takes each request to the API, which is next.
type network func(w http.ResponseWriter, r *http.Request, next http.Handler)

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir()}
	w.ledger = send.Dir(w.dir)
	w.srv = bbsigntest.NewServer(bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if through := w.network.Load(); through != nil && strings.HasPrefix(r.URL.Path, "/api/") {
				(*through)(rw, r, next)
				return
			}
			next.ServeHTTP(rw, r)
		})
	}))
	t.Cleanup(w.srv.Close)
	return w
}

func (w *world) route(through network) { w.network.Store(&through) }

// onNextCreate hands one create to through, and every other request to the API.
func (w *world) onNextCreate(through network) {
	var done atomic.Bool
	w.route(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if isCreate(r) && !done.Swap(true) {
			through(rw, r, next)
			return
		}
		next.ServeHTTP(rw, r)
	})
}

func isCreate(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Path == "/api/v1/envelopes"
}

// hold reads a request, and returns the function that delivers it, with no one to answer to.
func hold(r *http.Request, next http.Handler) (deliver func()) {
	body, _ := io.ReadAll(r.Body)
	late := r.Clone(context.Background())
	late.Body = io.NopCloser(bytes.NewReader(body))
	return func() { next.ServeHTTP(httptest.NewRecorder(), late) }
}

func cutConnection() { panic(http.ErrAbortHandler) }

// abandonCreate starts to send, and gives up while the create is on its way to bb-sign.
func (w *world) abandonCreate(key string, c send.Contract) (deliver func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	held := make(chan func(), 1)
	w.onNextCreate(func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		held <- hold(r, next)
		cancel()
		cutConnection()
	})
	_, err := w.sender().Send(ctx, key, c)
	require.ErrorIs(w.t, err, send.ErrPending)
	require.ErrorIs(w.t, err, context.Canceled)
	return <-held
}

func (w *world) sender() *send.Sender {
	return send.New(w.srv.Client(), w.ledger, send.WithLogger(slog.New(slog.DiscardHandler)))
}

// muchLater returns a sender to whom what the ledger holds so far happened an hour ago.
func (w *world) muchLater() *send.Sender {
	return send.New(w.srv.Client(), agedLedger{w.ledger, time.Now()})
}

func (w *world) send(key string, c send.Contract) *client.Envelope {
	w.t.Helper()
	e, err := w.sender().Send(w.t.Context(), key, c)
	require.NoError(w.t, err)
	return e
}

func (w *world) billed() int {
	stats, err := w.srv.Client().GetEnvelopeStats(w.t.Context(), client.GetEnvelopeStatsParams{})
	require.NoError(w.t, err)
	return int(stats.Total)
}

func pdf(name, text string) send.File {
	return send.File{Name: name, Content: bytes.NewReader(bbsigntest.PDF(text))}
}

func lease() send.Contract {
	return send.Contract{
		Title:   "Lease",
		Files:   []send.File{pdf("lease.pdf", "the lease")},
		Signers: []send.Signer{{Name: "Ana Ruiz", Email: "ana@example.com"}, {Name: "Luis Peña", Email: "luis@example.com"}},
	}
}

var overQuota = client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeQuotaExceeded}

// An agedLedger moves the times of its records that are before a moment an hour back.
type agedLedger struct {
	send.Ledger
	before time.Time
}

var stepTime = regexp.MustCompile(`("(?:creating|uploading)":")([^"]+)`)

func (l agedLedger) Read(ctx context.Context, id string) ([]byte, int64, error) {
	record, version, err := l.Ledger.Read(ctx, id)
	return stepTime.ReplaceAllFunc(record, func(field []byte) []byte {
		m := stepTime.FindStringSubmatch(string(field))
		if at, _ := time.Parse(time.RFC3339, m[2]); !at.After(l.before) {
			return at.Add(-time.Hour).AppendFormat([]byte(m[1]), time.RFC3339Nano)
		}
		return field
	}), version, err
}
