package doctor

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/drift"
)

// A wire watches a client from below and from its hooks, so that the checks exercise the
// same code as a user's program and still see what it hides.
type wire struct {
	ours *drift.Document

	mu          sync.Mutex
	token       bool
	ahead       *time.Duration // our clock less the last Date header
	replies     int
	oddities    map[string]bool // in the replies
	cutNext     bool
	rangeStatus int // of the answer to a request with Range
}

func newWire(ours *drift.Document) *wire { return &wire{ours: ours, oddities: map[string]bool{}} }

// An exchange is one operation, which its requests find in their context.
type exchange struct {
	operation string
	reply     bytes.Buffer
}

type exchangeKey struct{}

func (w *wire) options() []client.Option {
	return []client.Option{
		client.WithHTTPClient(&http.Client{Transport: w}),
		client.WithTrace(client.Trace{Call: w.call}),
		client.WithLogger(slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: w.logged}))),
	}
}

func (w *wire) call(ctx context.Context, operation string) (context.Context, func(int, error)) {
	x := &exchange{operation: operation}
	return context.WithValue(ctx, exchangeKey{}, x), func(status int, err error) {
		read := status == http.StatusOK && x.reply.Len() > 0
		if read {
			w.note(w.ours.Unknown(operation, x.reply.Bytes())...)
		}
		if isUnreadable(err) {
			w.note(operation + ": " + describe(err))
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.token = w.token || operation == "Token" && err == nil; read {
			w.replies++
		}
	}
}

// logged takes the optional parts that the decoders have left out, from the client's warning.
func (w *wire) logged(_ []string, attr slog.Attr) slog.Attr {
	if fields, ok := attr.Value.Any().([]string); ok && attr.Key == "skipped" {
		for _, field := range fields {
			w.note("skipped field " + field)
		}
	}
	return attr
}

var arrayIndex = regexp.MustCompile(`\.\d+\b`)

// note drops indexes, so that a fault in each of 100 envelopes is one line.
func (w *wire) note(oddities ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, text := range oddities {
		w.oddities[arrayIndex.ReplaceAllString(text, "[]")] = true
	}
}

// cutAt is where a download breaks, to make the client resume. Every PDF is longer.
const cutAt = 100

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	x, ok := req.Context().Value(exchangeKey{}).(*exchange)
	if err != nil || !ok {
		return resp, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		w.ahead = new(time.Since(date))
	}
	body := io.Reader(resp.Body)
	switch {
	case x.operation == "Token", x.operation == "Get":
	case x.operation != "DownloadSigned":
		x.reply.Reset()
		body = io.TeeReader(body, &x.reply)
	case req.Header.Get("Range") != "":
		w.rangeStatus = resp.StatusCode
	case resp.StatusCode == http.StatusOK && w.cutNext:
		w.cutNext, body = false, io.MultiReader(io.LimitReader(body, cutAt), brokenReader{})
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, resp.Body}
	return resp, nil
}

type brokenReader struct{}

func (brokenReader) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func (w *wire) cutNextDownload() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cutNext = true
}

func (w *wire) gotToken() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.token
}

func (w *wire) clockAhead() (ahead time.Duration, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ahead == nil {
		return 0, false
	}
	return *w.ahead, true
}

func (w *wire) answerToRange() (status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rangeStatus
}

func (w *wire) repliesSeen() (count int, oddities []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.replies, slices.Sorted(maps.Keys(w.oddities))
}
