package send_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

const (
	contracts = 500
	kills     = 20
	// asSender, in the environment, holds the place of the ledger that a child process sends with.
	asSender  = "BBSIGN_TEST_AS_SENDER"
	pidHeader = "X-Test-Process"
)

// contract gives every five keys one and the same contract.
func contract(n int) send.Contract {
	return send.Contract{
		Title:   fmt.Sprint("Lease ", n/5),
		Files:   []send.File{{Name: "lease.pdf", Content: bytes.NewReader(bbsigntest.PDF("the lease"))}},
		Signers: []send.Signer{{Name: "Ana Ruiz", Email: "ana@example.com"}},
	}
}

type withPID struct{}

func (withPID) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(pidHeader, strconv.Itoa(os.Getpid()))
	return http.DefaultTransport.RoundTrip(r)
}

// TestSenderProcess is the child. Both children take the keys in one order, so that they meet.
func TestSenderProcess(t *testing.T) {
	var p place
	if json.Unmarshal([]byte(os.Getenv(asSender)), &p) != nil {
		t.Skip("it runs only as another test's child")
	}
	c, err := client.New(client.WithHTTPClient(&http.Client{Transport: withPID{}}))
	require.NoError(t, err)
	sender := send.New(c, p.open(t), send.WithSettleTime(3*time.Second))
	var work errgroup.Group
	work.SetLimit(8)
	for n := range contracts {
		work.Go(func() (err error) {
			for range 5 { // a stalled machine can use up the short time that a create gets
				if _, err = sender.Send(t.Context(), strconv.Itoa(n), contract(n)); err == nil {
					break
				}
			}
			return err
		})
	}
	require.NoError(t, work.Wait())
}

// A killer ends children at random writes: before bb-sign gets the request, before the
// child gets the answer, or a moment after that.
type killer struct {
	mu       sync.Mutex
	random   *rand.Rand
	children map[string]*os.Process // by their id, until they are doomed
	due      []int                  // the numbers of the writes
	writes   int
}

func (k *killer) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		victim, moment := k.choose(r)
		kill := func() { _ = victim.Kill() }
		switch {
		case victim == nil:
		case moment == 0:
			kill()
			return
		case moment == 1:
			defer kill()
		default:
			time.AfterFunc(time.Duration(moment)*300*time.Microsecond, kill)
		}
		next.ServeHTTP(w, r)
	})
}

func (k *killer) choose(r *http.Request) (victim *os.Process, moment int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if r.Method != http.MethodPost || !strings.HasPrefix(r.URL.Path, "/api/") {
		return nil, 0
	}
	pid := r.Header.Get(pidHeader)
	if k.writes++; len(k.due) == 0 || k.writes < k.due[0] || k.children[pid] == nil {
		return nil, 0
	}
	victim, k.due = k.children[pid], k.due[1:]
	delete(k.children, pid)
	return victim, k.random.IntN(5)
}

func (k *killer) start(cmd *exec.Cmd) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := cmd.Start()
	if err == nil {
		k.children[strconv.Itoa(cmd.Process.Pid)] = cmd.Process
	}
	return err
}

func TestTwoSendersThatAreKilledBillEachContractOnce(t *testing.T) {
	onEveryLedger(t, func(t *testing.T, p place) {
		seed := rand.Uint64()
		t.Log("seed", seed)
		k := &killer{random: rand.New(rand.NewPCG(seed, 0)), children: map[string]*os.Process{}}
		const stretch = 3 * contracts / (kills + 2) // each contract takes three writes
		for i := range kills {
			k.due = append(k.due, i*stretch+k.random.IntN(stretch))
		}
		srv := bbsigntest.NewServer(bbsigntest.WithMiddleware(k.wrap))
		defer srv.Close()
		where, err := json.Marshal(p)
		require.NoError(t, err)

		var senders errgroup.Group
		var killed [2]int
		for i := range killed {
			senders.Go(func() error {
				for ; ; killed[i]++ {
					var output bytes.Buffer
					cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSenderProcess$")
					cmd.Stdout, cmd.Stderr, cmd.Env = &output, &output, append(environment(srv), asSender+"="+string(where))
					if err := k.start(cmd); err != nil {
						return err
					}
					if err := cmd.Wait(); err == nil {
						return nil
					} else if cmd.ProcessState.Exited() {
						return fmt.Errorf("%w: %s", err, &output)
					}
				}
			})
		}
		require.NoError(t, senders.Wait())
		assert.Equal(t, kills, killed[0]+killed[1])

		stats, err := srv.Client().GetEnvelopeStats(t.Context(), client.GetEnvelopeStatsParams{})
		require.NoError(t, err)
		assert.Equal(t, &client.EnvelopeStats{Total: contracts, Sent: contracts}, stats)
		sender, ids := send.New(srv.Client(), p.open(t)), map[string]bool{}
		for n := range contracts {
			e, err := sender.Find(t.Context(), strconv.Itoa(n))
			require.NoError(t, err)
			assert.Equal(t, contract(n).Title, e.Title)
			ids[e.ID] = true
		}
		assert.Len(t, ids, contracts)
	})
}

func environment(srv *bbsigntest.Server) []string {
	return append(os.Environ(), "BBSIGN_BASE_URL="+srv.URL, "BBSIGN_TOKEN_URL="+srv.TokenURL,
		"BBSIGN_CLIENT_ID="+srv.ClientID, "BBSIGN_CLIENT_SECRET="+srv.ClientSecret)
}
