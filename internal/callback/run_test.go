package callback_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

func TestRunEndsWhateverTheCallbackDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		own := errors.New("the callback's own error")
		run := func(f func(context.Context) error) error { return callback.Run(t.Context(), time.Minute, f) }

		require.NoError(t, run(func(context.Context) error { return nil }))
		require.ErrorIs(t, run(func(context.Context) error { panic("bug") }), callback.ErrPanic)
		require.ErrorContains(t, run(func(context.Context) error { runtime.Goexit(); return nil }), "ended its goroutine")
		require.Equal(t, own, run(func(ctx context.Context) error { <-ctx.Done(); return own }))

		start := time.Now()
		err := run(func(context.Context) error { <-release; return nil })
		require.ErrorIs(t, err, callback.ErrAbandoned)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Minute+callback.Grace, time.Since(start))
	})
}
