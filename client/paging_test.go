package client_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A list is a bb-sign list that can go either way on what the service does not state.
type list struct {
	maxSize     int
	refuseLarge bool // or else cut the size down
	exclusive   bool
	wholeSecond bool // times lose their fractions on the way out and in
	shuffle     *rand.Rand

	mu      sync.Mutex
	rows    []row // newest first
	created int
}

type row struct {
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
}

// create adds n envelopes, gap apart.
func (l *list) create(n int, gap time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := time.Date(2026, 11, 3, 9, 15, 0, 0, time.UTC)
	if len(l.rows) > 0 {
		at = l.rows[0].CreatedAt
	}
	added := make([]row, n)
	for i := range n {
		at = at.Add(gap)
		l.created++
		added[n-1-i] = row{strconv.Itoa(l.created), at}
	}
	l.rows = append(added, l.rows...)
}

func (l *list) remove(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows = slices.DeleteFunc(l.rows, func(r row) bool { return r.ID == id })
}

func (l *list) serve(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("size"), "20"))
	if size > l.maxSize && l.refuseLarge {
		refuse(400, client.ErrorCodeValidationFailed)(w, r)
		return
	}
	size = min(size, l.maxSize)
	if l.shuffle != nil {
		l.shuffle.Shuffle(len(l.rows), func(i, j int) { l.rows[i], l.rows[j] = l.rows[j], l.rows[i] })
		slices.SortStableFunc(l.rows, func(a, b row) int { return b.CreatedAt.Compare(a.CreatedAt) })
	}
	shown := func(at time.Time) time.Time {
		if l.wholeSecond {
			return at.Truncate(time.Second)
		}
		return at
	}
	rows := l.rows
	if to, err := time.Parse(time.RFC3339, r.FormValue("toDate")); err == nil {
		for to = shown(to); len(rows) > 0 && (rows[0].CreatedAt.After(to) || l.exclusive && rows[0].CreatedAt.Equal(to)); {
			rows = rows[1:]
		}
	}
	content := []row{}
	for _, r := range rows[min(page*size, len(rows)):min((page+1)*size, len(rows))] {
		content = append(content, row{r.ID, shown(r.CreatedAt)})
	}
	encoded, _ := json.Marshal(content)
	fmt.Fprintf(w, `{"content":%s,"totalElements":%d,"totalCapped":%t,"totalPages":1}`, encoded, min(len(rows), 10_000), len(rows) > 10_000)
}

// walk reads the list, calling each for every envelope, and fails on a repeat.
func (l *list) walk(t *testing.T, size int32, each func(id string)) (seen map[string]bool, err error) {
	t.Helper()
	seen = map[string]bool{}
	for e, err := range newFake(t, l.serve).AllEnvelopes(t.Context(), client.ListEnvelopesParams{Size: size}) {
		if err != nil {
			return seen, err
		}
		require.False(t, seen[e.ID], "%s came twice", e.ID)
		seen[e.ID] = true
		each(e.ID)
	}
	return seen, nil
}

func TestAllEnvelopesYieldsEachOnceWhileTheListChanges(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := &list{maxSize: []int{20, 37, 100, 1000}[r.IntN(4)], refuseLarge: r.IntN(2) == 0, exclusive: r.IntN(2) == 0, wholeSecond: r.IntN(2) == 0}
		gaps := []time.Duration{0, time.Millisecond, 250 * time.Millisecond, time.Second, time.Hour}
		for range r.IntN(4) {
			l.create(r.IntN(250), gaps[r.IntN(len(gaps))])
		}
		total, cancels, creates, others := l.created, r.IntN(3), r.IntN(3) == 0, r.IntN(3) == 0
		left := map[string]bool{}
		seen, err := l.walk(t, []int32{0, 1, 7, 20, 500}[r.IntN(5)], func(id string) {
			if cancels == 1 || cancels == 2 && r.IntN(2) == 0 {
				l.remove(id)
			}
			if others && r.IntN(10) == 0 {
				other := strconv.Itoa(1 + r.IntN(total))
				left[other] = true
				l.remove(other)
			}
			if creates && l.created < 2*total {
				l.create(1, gaps[r.IntN(2)])
			}
		})
		require.NoError(t, err, "seed %d", seed)
		for i := range total {
			id := strconv.Itoa(i + 1)
			require.True(t, seen[id] || left[id], "seed %d skipped %s", seed, id)
		}
	}
}

func TestAllEnvelopesGoesBeyondTheCappedTotal(t *testing.T) {
	for _, gap := range []time.Duration{0, time.Minute} {
		l := &list{maxSize: 100}
		l.create(10_450, gap)
		seen, err := l.walk(t, 0, func(string) {})
		require.NoError(t, err)
		assert.Len(t, seen, 10_450)
	}
}

func TestAllEnvelopesFailsRatherThanSkips(t *testing.T) {
	failures := 0
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		l := &list{maxSize: []int{20, 100}[r.IntN(2)], shuffle: rand.New(rand.NewPCG(seed, 0))}
		l.create(5, time.Hour)
		ties, cancels := []int{4, 150}[r.IntN(2)], r.IntN(3)
		for range 300 / ties {
			l.create(1, time.Millisecond)
			l.create(ties-1, 0)
		}
		seen, err := l.walk(t, 0, func(id string) {
			if r.IntN(4) < cancels {
				l.remove(id)
			}
		})
		if errors.Is(err, client.ErrListUnstable) {
			failures++
			continue
		}
		require.NoError(t, err)
		assert.Len(t, seen, l.created, "seed %d", seed)
	}
	assert.Positive(t, failures)
}

func TestATotalThatIsOffOnceDoesNoHarm(t *testing.T) {
	const page = `{"content":[{"id":"1","createdAt":"2026-11-03T09:15:00Z"}],"totalElements":`
	count := 0
	for _, err := range newFake(t, inTurn(answer(200, page+"2}"), answer(200, page+"1}"))).AllEnvelopes(t.Context(), client.ListEnvelopesParams{}) {
		require.NoError(t, err)
		count++
	}
	assert.Equal(t, 1, count)
}

func TestAllEnvelopesIsLazyAndEndsAtAnError(t *testing.T) {
	l := &list{maxSize: 100}
	l.create(500, time.Minute)
	f := newFake(t, inTurn(l.serve, l.serve, answer(403, "")))
	all := f.AllEnvelopes(t.Context(), client.ListEnvelopesParams{})
	assert.Zero(t, f.calls.Load())
	for _, err := range all {
		require.NoError(t, err)
		break
	}
	assert.EqualValues(t, 1, f.calls.Load())

	var errs []error
	for _, err := range all {
		errs = append(errs, err)
	}
	require.Len(t, errs, 101)
	require.ErrorIs(t, errs[100], client.ErrNotPermitted)
}
