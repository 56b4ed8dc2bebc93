package inbox_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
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
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// BenchmarkAcknowledge compares the inbox with River used plainly, one Insert for each
// event, at the same durability and fetch cooldown. The two take turns on fresh stores, so that both see
// the same machine. With "busy" the workers are held up by slow callbacks. With
// "working" they compete for the machine, and the runs/s say how much they got done.
func BenchmarkAcknowledge(b *testing.B) {
	for _, db := range databases {
		for _, load := range []traffic{
			{"64_senders/busy", 64, 5000, true},
			{"64_senders/working", 64, 5000, false},
			{"1_sender/busy", 1, 500, true},
			{"1_sender/working", 1, 500, false},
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

// BenchmarkInspect times an operator's calls on stores of 10,000 and 100,000 events, in
// turns. The older half of each store has finished and the newer half has failed, as
// after a bad deploy. "x-10k" is how many times longer the larger store takes.
func BenchmarkInspect(b *testing.B) {
	sizes := [2]int{10_000, 100_000}
	firstPage := func(b *testing.B, admin *inbox.Admin, f inbox.Filter, want int) {
		n := 0
		for _, err := range admin.List(b.Context(), f) {
			require.NoError(b, err)
			if n++; n == 100 {
				break
			}
		}
		require.Equal(b, want, n)
	}
	for _, db := range databases {
		b.Run(db.name, func(b *testing.B) {
			var admins [2]*inbox.Admin
			for i, n := range sizes {
				s := db.newStore(b)
				timeSending(b, s.open(b, webhooks.Callbacks{}).Dispatch, 256, 0, n)
				s.exec(b, fmt.Sprintf("UPDATE river_job SET state = 'completed', attempt = 1, finalized_at = created_at WHERE id <= %[1]d; "+
					"UPDATE river_job SET state = 'cancelled', attempt = 1, finalized_at = created_at WHERE id > %[1]d", n/2))
				admins[i] = s.openAdmin(b)
			}
			retried := 0
			for _, call := range []struct {
				name string
				run  func(b *testing.B, admin *inbox.Admin, n int)
			}{
				{"List_by_state", func(b *testing.B, admin *inbox.Admin, _ int) {
					firstPage(b, admin, inbox.Filter{State: inbox.Failed}, 100)
				}},
				{"List_by_envelope", func(b *testing.B, admin *inbox.Admin, n int) {
					firstPage(b, admin, inbox.Filter{EnvelopeID: uuidOf("envelope", n/eventsPerEnvelope-1)}, eventsPerEnvelope)
				}},
				{"Stats", func(b *testing.B, admin *inbox.Admin, n int) {
					stats, err := admin.Stats(b.Context())
					require.NoError(b, err)
					require.Equal(b, n/2, stats.Failed)
				}},
				{"Retry", func(b *testing.B, admin *inbox.Admin, n int) {
					retried++
					require.NoError(b, admin.Retry(b.Context(), uuidOf("event", n-retried)))
				}},
			} {
				b.Run(call.name, func(b *testing.B) {
					const repeats = 20
					var took [2]time.Duration
					for b.Loop() {
						for i := range 2 * repeats {
							began := time.Now()
							call.run(b, admins[i%2], sizes[i%2])
							took[i%2] += time.Since(began)
						}
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(took[0].Seconds()*1000/float64(repeats*b.N), "ms-at-10k")
					b.ReportMetric(took[1].Seconds()*1000/float64(repeats*b.N), "ms-at-100k")
					b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-10k")
				})
			}
		})
	}
}

const eventsPerEnvelope = 5

// uuidOf scatters ids over an index, as bb-sign's are.
func uuidOf(kind string, n int) string {
	sum := sha256.Sum256([]byte(kind + strconv.Itoa(n)))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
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
	timeSending(b, box.Dispatch, 256, n, waiting)
	ack = timeSending(b, box.Dispatch, 64, 0, n)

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
	sc.took += timeSending(b, add, load.senders, 0, load.events)
	sc.runs += runs.Load()
	close(free)
	require.NoError(b, stop(b.Context()))
}

func timeSending(b *testing.B, add callback, senders, first, n int) time.Duration {
	all := make([]events.Event, n)
	for i := range all {
		id, envelope := uuidOf("event", first+i), uuidOf("envelope", (first+i)/eventsPerEnvelope)
		all[i] = eventOf(id, bytes.Replace(body(id), []byte(envelopeID), []byte(envelope), 1))
	}
	var next atomic.Int64
	var wg sync.WaitGroup
	began := time.Now()
	for range senders {
		wg.Go(func() {
			for i := next.Add(1); i <= int64(n); i = next.Add(1) {
				if !assert.NoError(b, add(b.Context(), all[i-1])) {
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
		Schema: s.Schema, Logger: quiet, Workers: workers, FetchCooldown: river.FetchCooldownMin,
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
