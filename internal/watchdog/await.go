package watchdog

import "context"

// Await runs f, which may not heed ctx, as a read of a pipe does not. If ctx ends first, it
// returns the cause and leaves f running.
func Await[T any](ctx context.Context, f func() (T, error)) (T, error) {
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
