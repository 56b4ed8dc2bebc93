package inbox_test

import (
	"context"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// leave stores events and runs none.
func leave(t *testing.T, s store, ids ...string) {
	idle := s.open(t, webhooks.Callbacks{})
	send(t, idle, ids...)
	require.NoError(t, idle.Close(t.Context()))
}

func requireAdvice(t *testing.T, err error) {
	t.Helper()
	for _, way := range []string{"WithSchema", "WithName", "OpenAdmin"} {
		require.ErrorContains(t, err, way)
	}
}

func TestAnotherProgramIsRefusedAndTakesNoEvent(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		require.NoError(t, s.open(t, new(tally), inbox.WithName("leases")).Close(t.Context()))
		ids, stranger := numbered(100), new(tally)
		leave(t, s, ids...)

		_, err := s.tryOpenUnnamed(t.Context(), stranger)

		requireAdvice(t, err)
		require.ErrorContains(t, err, `belongs to "leases", and "github.com/binary-bridges-co/bb-sign-go/inbox.test" would`)
		owner := new(tally)
		drain(t, s.open(t, owner, inbox.WithName("leases\r\n")))
		assert.Equal(t, onceEach(ids...), owner.counts())
		assert.Empty(t, stranger.counts())
	})
}

// Two programs built with "go build -o main main.go" would pass for each other.
func TestProgramWithNoPackagePathNeedsAName(t *testing.T) {
	t.Parallel()
	output, err := exec.Command("go", "run", "testdata/unnamed/main.go", newFile(t).Path).CombinedOutput()

	require.Error(t, err)
	assert.Contains(t, string(output), "pass inbox.WithName")
}

func TestOneOfTheProgramsThatStartTogetherGetsTheStore(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		opened := make(chan *inbox.Inbox, 4)
		var programs sync.WaitGroup
		for _, name := range numbered(4) {
			programs.Go(func() {
				if box, err := s.tryOpen(t.Context(), new(tally), inbox.WithName(name)); err == nil {
					opened <- box
					closeAtEnd(t, box)
				} else {
					assert.ErrorContains(t, err, "it belongs to")
				}
			})
		}
		programs.Wait()

		assert.Len(t, opened, 1)
	})
}

func TestOneProcessOpensAStoreTwiceOnlyUnderOneChosenName(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		programName := inbox.WithName("github.com/binary-bridges-co/bb-sign-go/inbox.test")
		first, err := s.tryOpenUnnamed(t.Context(), new(tally))
		require.NoError(t, err)

		for _, opts := range [][]inbox.Option{nil, {inbox.WithName("south")}, {programName}} {
			_, err = s.tryOpenUnnamed(t.Context(), new(tally), opts...)
			requireAdvice(t, err)
		}

		require.NoError(t, first.Close(t.Context()))
		second, third := s.open(t, new(tally), programName), s.open(t, new(tally), programName)
		for _, box := range []*inbox.Inbox{second, third} {
			_, err = s.tryOpenUnnamed(t.Context(), new(tally))
			require.ErrorContains(t, err, "has it open already")
			require.NoError(t, box.Close(t.Context()))
			require.NoError(t, box.Close(t.Context()))
		}
		last, err := s.tryOpenUnnamed(t.Context(), new(tally))
		require.NoError(t, err)
		closeAtEnd(t, last)
	})
}

func TestInboxWithNoCallbackRunsNothingAndClaimsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		var idle []*inbox.Inbox
		for _, d := range []webhooks.Dispatcher{webhooks.Callbacks{}, &webhooks.Callbacks{}, webhooks.All(webhooks.Callbacks{})} {
			idle = append(idle, s.open(t, d, inbox.WithName("a script")))
		}
		ids := numbered(60)
		for i, box := range idle {
			send(t, box, ids[20*i:20*i+20]...)
		}
		assert.Zero(t, s.count(t, "SELECT count(*) FROM river_queue"), "no worker has started")

		runs := new(tally)
		drain(t, s.open(t, webhooks.All(webhooks.Callbacks{}, runs)))

		assert.Equal(t, onceEach(ids...), runs.counts())
		s.open(t, webhooks.Callbacks{}, inbox.WithName("a later script"))
	})
}

func TestOwnerCanBeChangedAsTheManualSays(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		require.NoError(t, s.open(t, new(tally), inbox.WithName("old")).Close(context.Background()))

		s.exec(t, "UPDATE bbsign_owner SET name = 'new'")

		s.open(t, new(tally), inbox.WithName("new"))
	})
}
