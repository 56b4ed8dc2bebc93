package archive

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLargeDownloadsAllEndWithinTheBudget(t *testing.T) {
	const downloads, megabytes = DefaultConcurrency * 5, 55
	var onDisk atomic.Int64
	disk := writerFunc(func(p []byte) (int, error) {
		assert.Less(t, onDisk.Add(int64(len(p))), int64(450e6))
		runtime.Gosched()
		return len(p), nil
	})
	chunk := make([]byte, 1e6)
	var all sync.WaitGroup
	for range downloads {
		all.Go(func() {
			var space scratch
			defer space.close()
			defer onDisk.Add(-megabytes * 1e6)
			for range megabytes {
				_, err := space.metered(t.Context(), disk).Write(chunk)
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()
	assert.Zero(t, len(blocks)+len(overdrafts))
}

func TestADownloadThatWaitsForSpaceEndsWithItsContext(t *testing.T) {
	for range cap(overdrafts) {
		var huge scratch
		t.Cleanup(huge.close)
		require.NoError(t, huge.reserve(t.Context(), 1<<30))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, new(scratch).reserve(ctx, 1), context.Canceled)
}
