package archive

import (
	"context"
	"sync"
)

// locks keeps calls in one process from doing the same work at once. Correctness
// does not rest on it, since other processes do not see it.
type locks struct{ held sync.Map } // a key's channel closes on release

func (l *locks) acquire(ctx context.Context, key string) (release func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(mine)
			}, nil
		}
		released, _ := other.(chan struct{})
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
