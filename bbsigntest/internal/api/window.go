package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// A window admits so many calls in any stretch of time of its length.
type window struct {
	limit  int
	length time.Duration
	calls  []time.Time
}

func (w *window) admit(now time.Time) error {
	w.calls = slices.DeleteFunc(w.calls, func(t time.Time) bool { return now.Sub(t) >= w.length })
	if len(w.calls) == w.limit {
		refusal := wire.Refuse(http.StatusTooManyRequests, wire.ErrorCodeRateLimited, "the limit is %d calls in %v", w.limit, w.length)
		refusal.RetryAfter = w.length - now.Sub(w.calls[0])
		return refusal
	}
	w.calls = append(w.calls, now)
	return nil
}
