// Package callback runs the application's code so that it can harm nothing else: a
// panic becomes an error, and code that ignores its context is left behind.
package callback

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// Grace is how long a callback has to return once its context has ended.
const Grace = time.Second

var (
	// ErrPanic is in the error of a callback that panicked, with the value and the stack.
	ErrPanic = errors.New("callback panicked")
	// ErrAbandoned is in the error of a callback that was left running, with its context's error.
	ErrAbandoned = errors.New("the callback did not return when its context ended")

	errExited = errors.New("the callback ended its goroutine")
)

// Run calls f with a context that ends with ctx or after timeout, and returns f's error.
// If f is still running [Grace] after that, Run leaves it and returns [ErrAbandoned].
func Run(ctx context.Context, timeout time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result := make(chan error, 1)
	go func() {
		err := errExited
		defer func() { result <- err }()
		err = recovering(ctx, f)
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(Grace):
		return fmt.Errorf("%w: %w", ErrAbandoned, ctx.Err())
	}
}

func recovering(ctx context.Context, f func(context.Context) error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, v, debug.Stack())
		}
	}()
	return f(ctx)
}
