package inbox_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func as(t *testing.T, tenant string) context.Context {
	return webhooks.ContextWithTenant(bounded(t), tenant)
}

func TestEachTenantsEventRunsOnceUnderThatTenant(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		sent := [][2]string{{"", "e"}, {"north", "e"}, {"North", "e"}, {"nort", "he"}, {"", "northe"}, {"\x00'\xff", "e"}}
		ran := make(chan [2]string, 3*len(sent))
		box := s.open(t, webhooks.DispatcherFunc(func(ctx context.Context, e events.Event) error {
			ran <- [2]string{webhooks.Tenant(ctx), e.Metadata().EventID}
			return nil
		}))

		var senders sync.WaitGroup
		for range 3 {
			for _, e := range sent {
				ctx := as(t, e[0])
				senders.Go(func() { assert.NoError(t, box.Dispatch(ctx, event(e[1]))) })
			}
		}
		senders.Wait()

		require.Equal(t, inbox.Stats{Finished: len(sent)}, drain(t, box))
		var got [][2]string
		for range len(ran) {
			got = append(got, <-ran)
		}
		assert.ElementsMatch(t, sent, got)
	})
}
