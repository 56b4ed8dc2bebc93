package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// A watchdog ends an attempt that makes no progress, however long one that does takes.
type watchdog struct {
	ctx    context.Context
	timer  *time.Timer
	limit  time.Duration
	cancel context.CancelCauseFunc
}

func watch(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("no progress for %v: %w", limit, os.ErrDeadlineExceeded))
	})
	return ctx, &watchdog{ctx, timer, limit, cancel}
}

func (d *watchdog) feed() { d.timer.Reset(d.limit) }

// feedAfterSending allows for the last few megabytes sent, which may still be draining
// out of buffers on the way where we cannot see them move.
func (d *watchdog) feedAfterSending(bytes int64) {
	const mostBuffered, drainedPerLimit = 4 << 20, 512 << 10
	d.timer.Reset(d.limit * time.Duration(1+min(bytes, mostBuffered)/drainedPerLimit))
}

// explain returns why the attempt was ended, if it was. HTTP/2 says only "canceled".
func (d *watchdog) explain(err error) error {
	if err != nil && errors.Is(err, d.ctx.Err()) {
		return context.Cause(d.ctx)
	}
	return err
}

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
	n, err := r.Reader.Read(p)
	return n, r.dog.explain(err)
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
