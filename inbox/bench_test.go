package inbox_test

import (
	"context"
	"database/sql"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
)

// BenchmarkAcknowledge compares the inbox with River used plainly, one Insert for each
// event, at the same durability. The two take turns on fresh stores, so that both see
// the same machine. With "busy" the workers are held up by slow callbacks. With
// "working" they compete for the machine, and the runs/s say how much they got done.
func BenchmarkAcknowledge(b *testing.B) {
	for _, db := range databases {
		for _, load := range []traffic{
			{"64_senders/busy", 64, 10_000, true},
			{"64_senders/working", 64, 10_000, false},
			{"1_sender/busy", 1, 1000, true},
			{"1_sender/working", 1, 1000, false},
		} {
			b.Run(db.name+"/"+load.name, func(b *testing.B) {
				var ours, plain score
				for b.Loop() {
					ours.play(b, startInbox, db.newStore(b), load)
					plain.play(b, startPlainRiver, db.newStore(b), load)
				}
				b.ReportMetric(0, "ns/op")
				for prefix, s := range map[string]score{"": ours, "plain-": plain} {
					b.ReportMetric(float64(b.N*load.events)/s.took.Seconds(), prefix+"acks/s")
					b.ReportMetric(float64(s.runs)/s.took.Seconds(), prefix+"runs/s")
				}
				b.ReportMetric(plain.took.Seconds()/ours.took.Seconds(), "x-plain")
			})
		}
	}
}

// BenchmarkBacklog measures both rates with few events waiting and with 100,000. The
// ratios are the share of each rate that is left.
func BenchmarkBacklog(b *testing.B) {
	const measured, backlog = 10_000, 100_000
	for _, db := range databases {
		b.Run(db.name, func(b *testing.B) {
			var ack, drain [2]time.Duration
			for b.Loop() {
				for i, waiting := range []int{0, backlog} {
					acked, drained := timeBacklog(b, db.newStore(b), waiting, measured)
					ack[i] += acked
					drain[i] += drained
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, took := range map[string][2]time.Duration{"acks": ack, "drained": drain} {
				b.ReportMetric(float64(b.N*measured)/took[0].Seconds(), unit+"/s")
				b.ReportMetric(float64(b.N*measured)/took[1].Seconds(), unit+"-at-100k/s")
				b.ReportMetric(took[0].Seconds()/took[1].Seconds(), unit+"-ratio")
			}
		})
	}
}

// BenchmarkInspect times Stats, a whole pass of Failed, and Retry's search for an id,
// when every event has failed.
func BenchmarkInspect(b *testing.B) {
	for _, db := range databases {
		for _, n := range []int{10_000, 100_000} {
			b.Run(db.name+"/"+strconv.Itoa(n), func(b *testing.B) {
				box := db.newStore(b).open(b, &tally{outcome: alwaysFail}, inbox.WithRetryDelays())
				timeSending(b, box.Dispatch, 64, "e", n)
				require.NoError(b, box.Drain(b.Context()))
				b.Run("Stats", func(b *testing.B) {
					for b.Loop() {
						stats, err := box.Stats(b.Context())
						require.NoError(b, err)
						require.Equal(b, n, stats.Failed)
					}
				})
				b.Run("Failed", func(b *testing.B) {
					for b.Loop() {
						require.Len(b, failures(b, box), n)
					}
				})
				b.Run("Retry", func(b *testing.B) {
					for b.Loop() {
						require.ErrorIs(b, box.Retry(b.Context(), "unknown"), inbox.ErrNotFailed)
					}
				})
			})
		}
	}
}

// timeBacklog times storing n events behind those that are waiting, and then running n
// and recording that. The workers are held up before and after.
func timeBacklog(b *testing.B, s store, waiting, n int) (ack, drain time.Duration) {
	permits, finished := make(chan struct{}, n), make(chan struct{})
	var ran atomic.Int64
	box := s.open(b, callback(func(context.Context, events.Event) error {
		if _, counts := <-permits; counts && ran.Add(1) == int64(n) {
			close(finished)
		}
		return nil
	}))
	timeSending(b, box.Dispatch, 256, "waiting-", waiting)
	ack = timeSending(b, box.Dispatch, 64, "e", n)

	began := time.Now()
	for range n {
		permits <- struct{}{}
	}
	<-finished
	require.Eventually(b, func() bool {
		stats, err := box.Stats(b.Context())
		return err == nil && stats.Finished == n
	}, patience, 10*time.Millisecond)
	drain = time.Since(began)

	close(permits)
	require.NoError(b, box.Close(b.Context()))
	return ack, drain
}

// A contender starts a queue whose workers call work.
type contender func(b *testing.B, s store, work func()) (add callback, stop func(context.Context) error)

type traffic struct {
	name            string
	senders, events int
	busy            bool
}

// A score is how long a contender took to acknowledge, and how many callbacks it ran meanwhile.
type score struct {
	took time.Duration
	runs int64
}

func (sc *score) play(b *testing.B, start contender, s store, load traffic) {
	free := make(chan struct{})
	var runs atomic.Int64
	add, stop := start(b, s, func() {
		if load.busy {
			<-free
		}
		runs.Add(1)
	})
	sc.took += timeSending(b, add, load.senders, "e", load.events)
	sc.runs += runs.Load()
	close(free)
	require.NoError(b, stop(b.Context()))
}

func timeSending(b *testing.B, add callback, senders int, prefix string, n int) time.Duration {
	var next atomic.Int64
	var wg sync.WaitGroup
	began := time.Now()
	for range senders {
		wg.Go(func() {
			for i := next.Add(1); i <= int64(n); i = next.Add(1) {
				if !assert.NoError(b, add(b.Context(), event(prefix+strconv.FormatInt(i, 10)))) {
					return
				}
			}
		})
	}
	wg.Wait()
	return time.Since(began)
}

func startInbox(b *testing.B, s store, work func()) (callback, func(context.Context) error) {
	box := s.open(b, callback(func(context.Context, events.Event) error {
		work()
		return nil
	}))
	return box.Dispatch, box.Close
}

func startPlainRiver(b *testing.B, s store, work func()) (callback, func(context.Context) error) {
	installRiver(b, s, 0)
	if s.onPostgres() {
		return startRiver(b, riverpgxv5.New(newPool(b, "")), s, work)
	}
	db, err := sql.Open("sqlite", s.Path+"?_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_busy_timeout=10000")
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	db.SetMaxOpenConns(1)
	return startRiver(b, riversqlite.New(db), s, work)
}

type plainJob struct {
	ID   string `json:"id" river:"unique"`
	Body []byte `json:"body"`
}

func (plainJob) Kind() string { return "plain" }

func startRiver[Tx any](b *testing.B, driver riverdriver.Driver[Tx], s store, work func()) (callback, func(context.Context) error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[plainJob]) error {
		work()
		_, err := events.Parse(job.Args.Body)
		return err
	}))
	client, err := river.NewClient(driver, &river.Config{
		Schema: s.Schema, Logger: quiet, Workers: workers,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: inbox.DefaultWorkers}},
	})
	require.NoError(b, err)
	require.NoError(b, client.Start(b.Context()))
	return func(ctx context.Context, e events.Event) error {
		meta := e.Metadata()
		_, err := client.Insert(ctx, plainJob{meta.EventID, meta.Raw}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}})
		return err
	}, client.Stop
}
