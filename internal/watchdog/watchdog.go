// Package watchdog ends work that makes no progress, however long work that does takes.
package watchdog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// A Dog cancels a context unless it is fed in time.
type Dog struct {
	// Cancel ends the context now, with a cause.
	Cancel context.CancelCauseFunc

	ctx   context.Context
	timer *time.Timer
	limit time.Duration
}

// Watch returns a context that ends when the dog goes unfed for limit. The dog must be stopped.
func Watch(ctx context.Context, limit time.Duration) (context.Context, *Dog) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("no progress for %v: %w", limit, os.ErrDeadlineExceeded))
	})
	return ctx, &Dog{cancel, ctx, timer, limit}
}

// Feed allows some multiple of the limit, from now.
func (d *Dog) Feed(limits int64) { d.timer.Reset(d.limit * time.Duration(limits)) }

// Explain returns why the context was ended, if err only says that it was.
func (d *Dog) Explain(err error) error {
	if err != nil && errors.Is(err, d.ctx.Err()) {
		return context.Cause(d.ctx)
	}
	return err
}

// Stop ends the context, and the watch.
func (d *Dog) Stop() {
	d.timer.Stop()
	d.Cancel(nil)
}

// Reader has the dog watch only during the reads of r from now on, so that the time its
// caller takes between them is not held against it.
func (d *Dog) Reader(r io.Reader) io.Reader {
	d.timer.Stop()
	return reader{r, d}
}

type reader struct {
	io.Reader
	dog *Dog
}

func (r reader) Read(p []byte) (int, error) {
	r.dog.Feed(1)
	defer r.dog.timer.Stop()
	n, err := r.Reader.Read(p)
	return n, r.dog.Explain(err)
}
