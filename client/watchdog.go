package client

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

// A watchdog ends an attempt that makes no progress, however long one that does takes.
type watchdog struct {
	timer  *time.Timer
	limit  time.Duration
	cancel context.CancelCauseFunc
}

func watch(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("no progress for %v: %w", limit, os.ErrDeadlineExceeded))
	})
	return ctx, &watchdog{timer, limit, cancel}
}

func (d *watchdog) feed() { d.timer.Reset(d.limit) }

func (d *watchdog) stop() {
	d.timer.Stop()
	d.cancel(nil)
}

// A watchedReader runs the watchdog only during reads, so that the time a slow
// destination takes between them is not held against the server.
type watchedReader struct {
	io.Reader
	dog *watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.dog.feed()
	defer r.dog.timer.Stop()
	return r.Reader.Read(p)
}

// await runs f, which may not heed ctx, and returns as soon as either ends.
func await[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value, zero T
		done        = make(chan error, 1)
	)
	go func() {
		var err error
		value, err = f()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}
