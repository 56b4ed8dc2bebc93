package main

import "context"

// interruptible gives up on read when ctx ends, which a read of a pipe or a terminal
// would not notice. The read is left behind, for the process is about to exit.
func interruptible[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
