package inbox_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const firstRelease = "aeeb846"

func TestEventsSurviveADeployOverTheFirstRelease(t *testing.T) {
	if !longRun {
		t.Skip("set BBSIGN_TEST_LONG=1; it needs git, tar and the project's history")
	}
	program := buildReleased(t)
	t.Run("its store opens whole", func(t *testing.T) {
		onBoth(t, func(t *testing.T, s store) { testReleasedStore(t, s, program) })
	})
	t.Run("side by side", func(t *testing.T) {
		onBoth(t, func(t *testing.T, s store) { testSideBySide(t, s, program) })
	})
}

func testReleasedStore(t *testing.T, s store, program string) {
	old := startReleased(t, program, s)
	for _, sent := range [][]byte{body("finished"), malformed("failed"), malformed("discarded"), body("retrying"), body("running"), body("waiting")} {
		old.do("deliver", string(sent))
	}
	admin := s.openAdmin(t)
	awaitStats(t, admin, inbox.Stats{Waiting: 2, Retrying: 1, Running: 1, Failed: 2, Finished: 1})
	old.do("discard", "discarded")
	old.kill()
	before := list(t, admin, inbox.Filter{EnvelopeID: envelopeID})
	require.Len(t, before, 5)
	for _, e := range before {
		assert.EqualValues(t, e.EventID, e.State)
	}
	assert.Regexp(t, "^events: malformed", before[1].LastError)
	assert.Equal(t, "the ledger is down", before[2].LastError)

	assert.Equal(t, before, list(t, s.open(t, webhooks.Callbacks{}), inbox.Filter{EnvelopeID: envelopeID}), "migrated")

	// Skip the wait for the dead leader's lease and the dead callback's timeout.
	s.exec(t, "DELETE FROM river_leader; UPDATE river_job SET attempted_at = "+s.ago("1 hour")+" WHERE state = 'running'")
	runs := new(tally)
	box := s.open(t, runs)
	send(t, box, "finished", "failed", "discarded", "retrying", "running", "waiting")
	require.NoError(t, box.Retry(t.Context(), "retrying"))
	assert.Equal(t, inbox.Stats{Finished: 5, Failed: 1}, drain(t, box))
	assert.Equal(t, onceEach("retrying", "running", "waiting"), runs.counts())
	require.NoError(t, box.Replay(t.Context(), "finished"))
	require.NoError(t, box.Discard(t.Context(), "failed"))
	assert.Equal(t, inbox.Stats{Finished: 6}, drain(t, box))
	assert.Equal(t, 1, runs.counts()["finished"])
}

func testSideBySide(t *testing.T, s store, program string) {
	old, ids := startReleased(t, program, s), numbered(300)
	old.do("deliver", string(body(ids[0])))

	// The old replica runs what a new one stores, unless it has a tenant.
	idle := s.open(t, webhooks.Callbacks{})
	require.NoError(t, idle.Dispatch(as(t, "north"), event("of north")))
	send(t, idle, ids[1])
	awaitStats(t, idle, inbox.Stats{Waiting: 1, Finished: 2})

	runs := new(tally)
	box := s.open(t, callback(func(ctx context.Context, e events.Event) error {
		assert.Equal(t, e.Metadata().EventID == "of north", webhooks.Tenant(ctx) == "north")
		return runs.Dispatch(ctx, e)
	}))
	var sender sync.WaitGroup
	sender.Go(func() {
		for _, id := range ids {
			send(t, box, id)
		}
	})
	for _, id := range ids {
		old.do("deliver", string(body(id)))
	}
	sender.Wait()
	assert.Equal(t, inbox.Stats{Finished: len(ids) + 1}, drain(t, box))
	all := runs.counts()
	for _, id := range old.ran() {
		all[id]++
	}
	assert.Equal(t, onceEach(append(ids, "of north")...), all)

	// The deploy is rolled back.
	old.do("close", "")
	require.NoError(t, box.Close(t.Context()))
	again := startReleased(t, program, s)
	again.do("deliver", string(body(ids[299])))
	again.do("deliver", string(body("after")))
	awaitStats(t, idle, inbox.Stats{Finished: len(ids) + 2})
	assert.Equal(t, []string{"after"}, again.ran())
}

// buildReleased builds testdata/released with the first release's code and dependencies.
func buildReleased(t *testing.T) (program string) {
	dir := t.TempDir()
	run := func(in string, args ...string) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = in
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	run("..", "git", "archive", "--output", filepath.Join(dir, "release.tar"), firstRelease)
	run(dir, "tar", "xf", "release.tar")
	require.NoError(t, os.CopyFS(filepath.Join(dir, "inbox", "released"), os.DirFS("testdata/released")))
	program = filepath.Join(dir, "released.exe")
	run(filepath.Join(dir, "inbox"), "go", "build", "-trimpath", "-o", program, "./released")
	return program
}

// A released is a running program of the first release.
type released struct {
	do   func(verb, argument string)
	ran  func() []string
	kill func()
}

func startReleased(t *testing.T, program string, s store) released {
	journal := filepath.Join(t.TempDir(), "journal")
	cmd := exec.Command(program, s.Path, s.Schema, journal)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	answers := bufio.NewScanner(stdout)
	r := released{
		do: func(verb, argument string) {
			fmt.Fprintln(stdin, verb, argument)
			answers.Scan()
			require.Equal(t, "<nil>", answers.Text())
		},
		ran: func() []string {
			ids, err := os.ReadFile(journal)
			require.NoError(t, err)
			return strings.FieldsFunc(string(ids), func(r rune) bool { return r == '\n' })
		},
		kill: sync.OnceFunc(func() {
			require.NoError(t, cmd.Process.Kill())
			require.Error(t, cmd.Wait())
			assert.Empty(t, stderr.String())
		}),
	}
	t.Cleanup(r.kill)
	return r
}
