package webhooks

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// runs decides which delivery of an event dispatches it. The zero value is ready.
type runs struct {
	mu      sync.Mutex
	closed  bool
	running map[eventKey]*run
	handled recentKeys
}

// A run is one dispatch, which copies of the event can wait for.
type run struct {
	key       eventKey
	began     time.Time
	successes int
	err       error
	done      chan struct{} // made, under runs.mu, only when someone waits
}

// errUnfinished is the outcome of a run in which a hook or a logger panicked.
var errUnfinished = errors.New("an earlier copy was not handled to its end")

// join returns the event's run and whether the caller began it, and so must finish
// it. There is no run for an event that was handled, or after close.
func (rs *runs) join(key eventKey, now time.Time) (r *run, first bool, err error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.closed {
		return nil, false, ErrClosed
	}
	if rs.handled.has(key, now) {
		return nil, false, nil
	}
	if r := rs.running[key]; r != nil {
		return r.watched(), false, nil
	}
	if rs.running == nil {
		rs.running = map[eventKey]*run{}
	}
	r = &run{key: key, began: now, err: errUnfinished}
	rs.running[key] = r
	return r, true, nil
}

// succeed counts one dispatcher's success, and remembers the event once all have had
// theirs. That can be after the run has finished, if a dispatcher was abandoned.
func (rs *runs) succeed(r *run, dispatchers int) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r.successes++; r.successes == dispatchers && !rs.handled.has(r.key, r.began) {
		rs.handled.add(r.key, r.began)
	}
}

func (rs *runs) finish(r *run) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	delete(rs.running, r.key)
	if r.done != nil {
		close(r.done)
	}
}

// close refuses new runs and returns the unfinished ones.
func (rs *runs) close() []*run {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.closed = true
	var unfinished []*run
	for _, r := range rs.running {
		unfinished = append(unfinished, r.watched())
	}
	return unfinished
}

func (r *run) watched() *run {
	if r.done == nil {
		r.done = make(chan struct{})
	}
	return r
}

func (r *run) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return fmt.Errorf("the sender left while an earlier copy was still being handled: %w", ctx.Err())
	}
}
