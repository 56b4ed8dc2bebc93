// Package speed_test times the SDK beside its peers. Run it with "make bench".
package speed_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// A runner does one piece of work. prepare is called for each core, and returns the
// function that does the i-th call there.
type runner struct {
	name    string
	prepare func() func(i int) error
}

func plain(name string, call func(i int) error) runner {
	return runner{name, func() func(int) error { return call }}
}

// race gives each runner a turn of the same calls, round after round, so that all meet
// the same machine. It reports each one's median time for a call, and how many times
// as fast the first is as each of the others. Every call must succeed.
func race(b *testing.B, calls int, runners ...runner) {
	b.Helper()
	raceOn(b, 1, calls, func() []runner { return runners })
}

// raceOn is race on several cores, with runners that are made anew for each round.
func raceOn(b *testing.B, cores, calls int, newRound func() []runner) {
	b.Helper()
	var runners []runner
	times := map[int][]float64{}
	for b.Loop() {
		runners = newRound()
		for r, run := range runners {
			runtime.GC() // so that nobody collects another's garbage
			var workers sync.WaitGroup
			start := time.Now()
			for core := range cores {
				workers.Go(func() {
					call := run.prepare()
					for i := core; i < calls; i += cores {
						if err := call(i); err != nil {
							b.Error(run.name, err)
							return
						}
					}
				})
			}
			workers.Wait()
			times[r] = append(times[r], float64(time.Since(start))/float64(calls))
		}
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ns/"+runners[0].name)
	for r := 1; r < len(runners); r++ {
		ratios := slices.Clone(times[r])
		for round := range ratios {
			ratios[round] /= times[0][round]
		}
		b.ReportMetric(median(times[r]), "ns/"+runners[r].name)
		b.ReportMetric(median(ratios), "x/"+runners[r].name)
	}
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
