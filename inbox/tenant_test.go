package inbox_test

import (
	"context"
	"sync"
	"testing"
	"time"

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

func TestTenantOfTheContextChoosesAmongEventsWithOneID(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box := s.open(t, &tally{outcome: alwaysFail}, inbox.WithRetryDelays())
		for _, tenant := range []string{"north", "south", "", "west"} {
			require.NoError(t, box.Dispatch(as(t, tenant), event("e")))
		}
		drain(t, box)
		tenants := func(ctx context.Context) (all []string) {
			for f, err := range box.Failed(ctx) {
				require.NoError(t, err)
				all = append(all, f.Tenant)
			}
			return all
		}
		assert.Equal(t, []string{"south"}, tenants(as(t, "south")))
		for e, err := range box.List(as(t, "north"), inbox.Filter{Tenant: "south"}) {
			require.ErrorContains(t, err, "another tenant")
			assert.Zero(t, e)
		}

		require.ErrorIs(t, box.Discard(as(t, "east"), "e"), inbox.ErrNotFailed)
		require.NoError(t, box.Discard(as(t, "west"), "e"))
		require.NoError(t, box.Discard(t.Context(), "e"))
		require.ErrorContains(t, box.Discard(t.Context(), "e"), `tenants "north", "south" each have`)
		require.NoError(t, box.Discard(as(t, "north"), "e"))

		assert.Equal(t, []string{"south"}, tenants(t.Context()))
		assert.NoError(t, box.Retry(t.Context(), "e"), "one tenant is left")
	})
}

func TestEventsWithAndWithoutATenantShareTheWorkers(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		gate := newGate()
		box := s.open(t, gate, inbox.WithWorkers(1), inbox.WithRetryDelays())
		send(t, box, "plain")
		receive(t, gate.entered)

		require.NoError(t, box.Dispatch(as(t, "north"), event("north")))

		require.Eventually(t, func() bool {
			return s.count(t, "SELECT count(*) FROM river_job WHERE metadata ->> 'snoozes' IS NOT NULL") == 1
		},
			patience, 100*time.Millisecond, "it is put back")
		assert.Empty(t, gate.entered)
		gate.open()
		assert.Equal(t, inbox.Stats{Finished: 2}, drain(t, box))
		assert.Equal(t, 1, list(t, box, inbox.Filter{Tenant: "north"})[0].Attempts)
	})
}

func TestManyTenantsShareFourConnections(t *testing.T) {
	t.Parallel()
	s, runs := newSchema(t), new(tally)
	box := s.openWith(t, newPool(t, "application_name="+s.Schema), runs)

	var senders sync.WaitGroup
	for _, tenant := range numbered(200) {
		ctx := as(t, tenant)
		senders.Go(func() { assert.NoError(t, box.Dispatch(ctx, event("e"))) })
	}
	senders.Wait()

	drain(t, box)
	assert.Equal(t, map[string]int{"e": 200}, runs.counts())
	assert.Contains(t, []int{1, 2, 3, 4}, s.count(t, "SELECT count(*) FROM pg_stat_activity WHERE application_name = '"+s.Schema+"'"))
}
