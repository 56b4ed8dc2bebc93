package inbox_test

import (
	"context"
	"errors"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestOpenNamesWhatIsWrong(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		for _, d := range []webhooks.Dispatcher{nil, (*tally)(nil), callback(nil), webhooks.All(nil), webhooks.All()} {
			_, err := s.tryOpen(t.Context(), d)
			require.ErrorContains(t, err, "the dispatcher is nil")
		}
		for want, opts := range map[string][]inbox.Option{
			"WithName":        {inbox.WithName(""), inbox.WithName(" \n"), inbox.WithName("a\x00")},
			"WithWorkers":     {inbox.WithWorkers(0), inbox.WithWorkers(10_001)},
			"WithTimeout":     {inbox.WithTimeout(0), inbox.WithTimeout(25 * time.Hour)},
			"WithRetryDelays": {inbox.WithRetryDelays(1, -1), inbox.WithRetryDelays(make([]time.Duration, 1001)...)},
		} {
			for _, opt := range opts {
				box, err := s.tryOpen(t.Context(), new(tally), opt)
				require.ErrorContains(t, err, want)
				assert.Nil(t, box)
			}
		}
	})
}

func TestOpenRefusesTheTablesOfAnotherRiver(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		installRiver(t, s, 6)

		_, err := s.tryOpen(t.Context(), new(tally))

		require.ErrorContains(t, err, "a file or schema of its own")
		var version int
		require.NoError(t, s.connect(t).QueryRow("SELECT max(version) FROM river_migration").Scan(&version))
		assert.Equal(t, 6, version)
	})
}

func TestContextOfOpenBoundsOnlyTheOpening(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs := &tally{outcome: func(ctx context.Context, _ string, _ int) error { return ctx.Err() }}
		ctx, cancel := context.WithCancel(t.Context())
		box, err := s.tryOpen(ctx, runs)
		require.NoError(t, err)
		closeAtEnd(t, box)

		cancel()

		send(t, box, "e")
		assert.Equal(t, inbox.Stats{Finished: 1}, drain(t, box))
		assert.Equal(t, onceEach("e"), runs.counts())
		_, err = s.tryOpen(ctx, runs)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestCloseLetsRunningCallbacksFinishAndKeepsTheRest(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		gate := newGate()
		box := s.open(t, gate, inbox.WithWorkers(1))
		send(t, box, "running")
		receive(t, gate.entered)
		send(t, box, "waiting")

		closed := make(chan error, 1)
		go func() { closed <- box.Close(t.Context()) }()
		require.Eventually(t, func() bool {
			return errors.Is(box.Dispatch(t.Context(), event("running")), inbox.ErrClosed)
		}, patience, 50*time.Millisecond)
		assert.Empty(t, closed)
		gate.open()
		require.NoError(t, receive(t, closed))

		assert.Equal(t, inbox.Stats{Finished: 2}, drain(t, s.open(t, gate)))
		assert.Equal(t, onceEach("running", "waiting"), gate.counts())
	})
}

func TestCloseAtItsDeadlinePutsRunningEventsBackAtNoCost(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		entered := make(chan string, 2)
		box := s.open(t, &tally{outcome: func(ctx context.Context, id string, _ int) error {
			entered <- id
			if id == "deaf" {
				ctx = t.Context()
			}
			<-ctx.Done()
			return errBroken
		}}, inbox.WithRetryDelays())
		send(t, box, "attentive", "deaf")
		receive(t, entered)
		receive(t, entered)

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, box.Close(ctx), context.DeadlineExceeded)

		assert.Equal(t, inbox.Stats{Finished: 2}, drain(t, s.open(t, new(tally))))
	})
}

func TestEveryEventAcknowledgedDuringCloseIsKept(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		runs := new(tally)
		box := s.open(t, runs)
		acknowledged := make([][]string, 16)
		var senders sync.WaitGroup
		for i := range acknowledged {
			senders.Go(func() {
				for n := 0; ; n++ {
					id := strconv.Itoa(i) + "-" + strconv.Itoa(n)
					if err := box.Dispatch(t.Context(), event(id)); err != nil {
						assert.ErrorIs(t, err, inbox.ErrClosed)
						return
					}
					acknowledged[i] = append(acknowledged[i], id)
				}
			})
		}
		require.Eventually(t, func() bool { return len(runs.counts()) > 20 }, patience, time.Millisecond)

		require.NoError(t, box.Close(bounded(t)))
		senders.Wait()

		drain(t, s.open(t, runs))
		assert.Equal(t, onceEach(slices.Concat(acknowledged...)...), runs.counts())
	})
}

func TestClosedInboxRefusesEverything(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		box, ctx := s.open(t, new(tally)), t.Context()
		require.NoError(t, box.Close(ctx))

		assert.Equal(t, http.StatusInternalServerError, deliver(t, box, body("e")))
		_, statsErr := box.Stats(ctx)
		errs := []error{statsErr, box.Dispatch(ctx, event("e")), box.Drain(ctx), box.Retry(ctx, "e"), box.Discard(ctx, "e"), box.Replay(ctx, "e")}
		for _, err := range box.Failed(ctx) {
			errs = append(errs, err)
		}
		assert.Equal(t, slices.Repeat([]error{inbox.ErrClosed}, 7), errs)
	})
}

func TestEachPackageLinksOnlyItsOwnDatabase(t *testing.T) {
	t.Parallel()
	for pkg, foreign := range map[string]string{".": "jackc|modernc", "./inboxsqlite": "jackc", "./inboxpg": "modernc"} {
		deps, err := exec.Command("go", "list", "-deps", pkg).Output()
		require.NoError(t, err)
		assert.Contains(t, string(deps), "riverqueue")
		assert.NotRegexp(t, foreign, string(deps), pkg)
	}
}
