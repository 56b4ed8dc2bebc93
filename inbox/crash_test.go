package inbox_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	receiverVariable = "BBSIGN_TEST_RECEIVER"
	receiverTimeout  = 2 * time.Second
)

var longRun = os.Getenv("BBSIGN_TEST_LONG") != ""

// TestMain lets the test binary be the receiver process that the crash tests kill.
func TestMain(m *testing.M) {
	if settings := os.Getenv(receiverVariable); settings != "" {
		log.Fatal(serve(settings))
	}
	m.Run()
}

func TestAcknowledgedEventsSurviveKills(t *testing.T) {
	onBoth(t, func(t *testing.T, s store) {
		kills, eventsPerLife := 3, 300
		if longRun {
			kills, eventsPerLife = 20, 3000
		}
		r, load := newReceiver(t, s), startLoad(t)
		for range kills {
			if rand.N(4) == 0 {
				r.killWhileStarting(t)
			}
			url, kill := r.start(t)
			load.aimAt(url)
			load.awaitMore(t, 1+rand.N(eventsPerLife))
			kill()
			load.aimAt() // another test's receiver may get the same port
		}
		lastKill := time.Now()
		acknowledged := load.stop()
		if !longRun {
			// Skip the wait for the dead leader's lease and the dead callbacks' timeout.
			s.exec(t, "DELETE FROM river_leader; UPDATE river_job SET attempted_at = "+s.ago("1 hour")+" WHERE state = 'running'")
		}

		r.start(t)
		r.awaitHandled(t, acknowledged, lastKill.Add(receiverTimeout+time.Minute))
	})
}

// This is not parallel, since no other test may use the server meanwhile.
func TestAcknowledgedEventsSurviveACrashOfPostgres(t *testing.T) {
	ctl := os.Getenv("BBSIGN_TEST_POSTGRES_CTL")
	if !longRun || ctl == "" {
		t.Skip("set BBSIGN_TEST_LONG=1 and run under .ci/postgres")
	}
	server := func(action string) {
		output, err := exec.Command(ctl, action).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	t.Setenv("PGOPTIONS", "-c synchronous_commit=off") // which would lose the last commits
	r, load := newReceiver(t, newSchema(t)), startLoad(t)
	first, _ := r.start(t)
	second, _ := r.start(t)
	load.aimAt(first, second)

	for range 3 {
		load.awaitMore(t, 500)
		server("crash")
		for _, url := range []string{first, second} {
			assert.Equal(t, http.StatusInternalServerError, load.post(url, "during-the-outage"))
		}
		server("start")
	}
	lastCrash := time.Now()
	for _, url := range []string{first, second} {
		load.aimAt(url)
		load.awaitMore(t, 200)
	}

	acknowledged := load.stop()
	r.awaitHandled(t, acknowledged, lastCrash.Add(receiverTimeout+time.Minute))
}

// A receiver is a program with a handler and an inbox, whose callback appends the
// event's id to a journal.
type receiver struct {
	Store   store
	Journal string
}

func newReceiver(t *testing.T, s store) receiver {
	return receiver{s, filepath.Join(t.TempDir(), "journal")}
}

// serve prints the receiver's URL, and runs until it is killed or the test's process ends.
func serve(settings string) error {
	var r receiver
	if err := json.Unmarshal([]byte(settings), &r); err != nil {
		return err
	}
	journal, err := os.OpenFile(r.Journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	box, err := r.Store.tryOpen(context.Background(), webhooks.Callbacks{
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			time.Sleep(rand.N(10 * time.Millisecond)) // the work, so that kills interrupt some
			_, err := fmt.Fprintf(journal, "\n%s.\n", e.EventID)
			return err
		},
	}, inbox.WithTimeout(receiverTimeout))
	if err != nil {
		return err
	}
	fmt.Println(httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// A handler for each request remembers no id, which leaves repeats to the inbox.
		handler, err := webhooks.NewHandler(secret, box, webhooks.WithLogger(quiet))
		if err != nil {
			log.Fatal(err)
		}
		handler.ServeHTTP(w, req)
	})).URL)
	_, err = os.Stdin.Read(make([]byte, 1))
	return err
}

func (r receiver) launch(t *testing.T) (stdout io.Reader, kill func()) {
	settings, err := json.Marshal(r)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), receiverVariable+"="+string(settings))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	_, err = cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err = cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		assert.Empty(t, stderr.String())
	})
	t.Cleanup(kill)
	return stdout, kill
}

func (r receiver) start(t *testing.T) (url string, kill func()) {
	stdout, kill := r.launch(t)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line), kill
}

// killWhileStarting can interrupt a migration, or the recovery from the last kill.
func (r receiver) killWhileStarting(t *testing.T) {
	_, kill := r.launch(t)
	<-time.After(rand.N(100 * time.Millisecond))
	kill()
}

// awaitHandled waits until every job has finished and each acknowledged event is in the journal.
func (r receiver) awaitHandled(t *testing.T, acknowledged []string, deadline time.Time) {
	db, began := r.Store.connect(t), time.Now()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var unfinished int
		require.NoError(c, db.QueryRow("SELECT count(*) FROM river_job WHERE state <> 'completed'").Scan(&unfinished))
		assert.Zero(c, unfinished)
	}, time.Until(deadline), 100*time.Millisecond)

	journal, err := os.ReadFile(r.Journal)
	require.NoError(t, err)
	lines := strings.Fields(string(journal))
	handled := onceEach(lines...)
	var lost []string
	for _, id := range acknowledged {
		if handled[id+"."] == 0 { // the dot tells a whole line from one that a kill cut short
			lost = append(lost, id)
		}
	}
	assert.Empty(t, lost)
	t.Logf("%d acknowledgements, %d events, %d runs, settled in %.0f s", len(acknowledged), len(handled), len(lines), time.Since(began).Seconds())
}

// A load posts signed events from 16 senders, a fifth of them repeats. It does not
// resend what fails, which would hide the loss of an event.
type load struct {
	client  http.Client
	targets atomic.Pointer[[]string]
	stop    func() (acknowledged []string)

	mu           sync.Mutex
	acknowledged []string
}

func startLoad(t *testing.T) *load {
	const senders = 16
	l := &load{client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}, Timeout: patience}}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	l.aimAt()
	var next atomic.Int64
	var wg sync.WaitGroup
	for range senders {
		wg.Go(func() {
			for ctx.Err() == nil {
				n := next.Add(1)
				if rand.N(5) == 0 {
					n = max(1, n-rand.N[int64](100))
				}
				if !l.try("e" + strconv.FormatInt(n, 10)) {
					<-time.After(10 * time.Millisecond) // leave the processor to what is starting
				}
			}
		})
	}
	l.stop = func() []string {
		cancel()
		wg.Wait()
		l.client.CloseIdleConnections()
		return l.acknowledged
	}
	t.Cleanup(func() { l.stop() })
	return l
}

func (l *load) aimAt(urls ...string) { l.targets.Store(&urls) }

func (l *load) try(id string) bool {
	targets := *l.targets.Load()
	if len(targets) == 0 || l.post(targets[rand.N(len(targets))], id) != http.StatusOK {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged = append(l.acknowledged, id)
	return true
}

// post returns the status of the answer, or zero if there was none.
func (l *load) post(url, id string) int {
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body(id)))
	if err != nil {
		return 0
	}
	req.Header.Set(webhooks.SignatureHeader, webhooks.Sign(body(id), time.Now(), secret))
	resp, err := l.client.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func (l *load) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.acknowledged)
}

func (l *load) awaitMore(t *testing.T, n int) {
	want := l.count() + n
	require.Eventually(t, func() bool { return l.count() >= want }, patience, time.Millisecond)
}
