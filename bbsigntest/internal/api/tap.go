package api

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// The names of the two kinds of request that are not operations of the contract.
const (
	OpToken    = "token"
	OpDownload = "download"
)

// A Tap counts requests by operation and applies faults to them. It is safe for
// concurrent use.
type Tap struct {
	mu     sync.Mutex
	calls  map[string]int
	faults map[string][]Fault // has a key for each operation
}

// A Fault answers a request in place of next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// NewTap returns a tap that knows no operation yet.
func NewTap() *Tap {
	return &Tap{calls: map[string]int{}, faults: map[string][]Fault{}}
}

// Wrap puts the tap in front of an operation's handler, and drops any faults that
// were queued for an earlier one.
func (t *Tap) Wrap(operation string, next http.Handler) http.Handler {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults[operation] = nil
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := t.count(operation); fault != nil {
			fault(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// count records a call, and returns the fault that is due for it, if any.
func (t *Tap) count(operation string) (due Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[operation]++
	if queue := t.faults[operation]; len(queue) > 0 {
		due, t.faults[operation] = queue[0], queue[1:]
	}
	return due
}

// Inject queues a fault for the operation's next request that has none.
func (t *Tap) Inject(operation string, f Fault) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue, ok := t.faults[operation]
	if !ok {
		return fmt.Errorf("operation %q is not one of %v", operation, slices.Sorted(maps.Keys(t.faults)))
	}
	t.faults[operation] = append(queue, f)
	return nil
}

// Calls returns the count of each operation that was called.
func (t *Tap) Calls() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.calls)
}

// ResetCalls sets the counts back to zero.
func (t *Tap) ResetCalls() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.calls)
}

// Refuse is the fault of answering with a refusal and doing nothing.
func Refuse(refusal *wire.Refusal, now func() time.Time) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body) // or a large upload would see a reset instead of the answer
		refusal.Send(w, r, now())
	}
}

// LoseReply is the fault of dropping the connection with no answer. The work is done
// all the same, after the delay.
func LoseReply(delay time.Duration) Fault {
	return func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(nowhere{delay}, r)
		panic(http.ErrAbortHandler)
	}
}

// nowhere is a ResponseWriter that discards the answer. Since nobody waits for it,
// the gateway can put the work off by the delay.
type nowhere struct{ delay time.Duration }

func (nowhere) Header() http.Header         { return http.Header{} }
func (nowhere) WriteHeader(int)             {}
func (nowhere) Write(p []byte) (int, error) { return len(p), nil }
