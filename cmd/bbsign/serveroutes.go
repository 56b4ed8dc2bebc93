package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)

// routes is what serve answers on its main address. An [http.ServeMux] would redirect a
// delivery to a path such as //webhooks, and nothing would be logged.
type routes struct {
	path              string
	deliveries, ready http.Handler
}

func (rs routes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, reads := strings.TrimSuffix(r.URL.Path, "/"), r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case reads && path == healthPath:
		fmt.Fprintln(w, "ok")
	case reads && path == readyPath:
		rs.ready.ServeHTTP(w, r)
	case path == strings.TrimSuffix(rs.path, "/"):
		rs.deliveries.ServeHTTP(w, r)
	default:
		if r.Header.Get(webhooks.SignatureHeader) != "" {
			slog.WarnContext(r.Context(), "a delivery came to another path: change the webhook's URL, or --path",
				"path", fmt.Sprintf("%.200s", r.URL.Path), "expected", rs.path)
		}
		w.Header().Set("Connection", "close") // or net/http would wait for the body
		http.NotFound(w, r)
	}
}

const (
	// readyFor is how long a verdict stands. Each costs calls of the store and the API.
	readyFor = 30 * time.Second
	// probePatience is within the second that Kubernetes gives a probe by default.
	probePatience = 500 * time.Millisecond
	readyTimeout  = 30 * time.Second
)

func checkReady(ctx context.Context, ready func(context.Context) error) error {
	return callback.Run(ctx, readyTimeout, ready)
}

// readiness answers probes with the latest verdict of a check that they set off.
type readiness struct {
	check func(context.Context) error
	every time.Duration

	mu        sync.Mutex
	err       error
	checkedAt time.Time
	checking  chan struct{} // closed when the running check ends; nil if none runs
}

// newReadiness takes a check that has just passed.
func newReadiness(check func(context.Context) error, syncEvery time.Duration) *readiness {
	return &readiness{check: check, every: min(readyFor, syncEvery), checkedAt: time.Now()}
}

func (r *readiness) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if done := r.refresh(); done != nil {
		select {
		case <-done:
		case <-time.After(probePatience):
		}
	}
	r.mu.Lock()
	err := r.err
	r.mu.Unlock()
	if err != nil {
		http.Error(w, "not ready: the log has the cause", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// refresh starts a check if one is due, and returns the end of any that is running.
func (r *readiness) refresh() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.checking == nil && time.Since(r.checkedAt) >= r.every {
		r.checking = make(chan struct{})
		go func() {
			err := checkReady(context.Background(), r.check)
			if errors.Is(err, client.ErrUnauthorized) || errors.Is(err, client.ErrNotPermitted) {
				// A delivery's hashes can still be stored, and bb-sign gives them only once.
				slog.Error("taking deliveries, but no file can be fetched", "error", err)
				err = nil
			} else if err != nil {
				slog.Error("not ready", "error", err)
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			close(r.checking)
			r.err, r.checkedAt, r.checking = err, time.Now(), nil
		}()
	}
	return r.checking
}
