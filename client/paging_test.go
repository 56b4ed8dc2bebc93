package client_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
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
	deepest     int  // if set, pages stop at this place
	shuffle     *rand.Rand
	round       time.Duration // date bounds are rounded down to this
	shift       time.Duration // and then moved
	unreadable  func(id string) bool

	mu        sync.Mutex
	rows      []row // newest first
	created   int
	overcount int // how far the next total is off
}

type row struct {
	ID        string
	CreatedAt time.Time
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
		for to = shown(to).Truncate(l.round).Add(l.shift); len(rows) > 0 && (rows[0].CreatedAt.After(to) || l.exclusive && rows[0].CreatedAt.Equal(to)); {
			rows = rows[1:]
		}
	}
	if from, err := time.Parse(time.RFC3339, r.FormValue("fromDate")); err == nil {
		for from = from.Truncate(l.round).Add(l.shift); len(rows) > 0 && !rows[len(rows)-1].CreatedAt.After(from); {
			rows = rows[:len(rows)-1]
		}
	}
	total := len(rows) + l.overcount
	l.overcount = 0
	if l.deepest > 0 && (page+1)*size > l.deepest {
		if rows = rows[:min(len(rows), l.deepest)]; l.refuseLarge {
			refuse(400, client.ErrorCodeValidationFailed)(w, r)
			return
		}
	}
	var content []string
	for _, r := range rows[min(page*size, len(rows)):min((page+1)*size, len(rows))] {
		label := `"7"`
		if l.unreadable != nil && l.unreadable(r.ID) {
			label = "7"
		}
		content = append(content, fmt.Sprintf(`{"labels":{"unit":%s},"id":%q,"createdAt":%q,"orgId":"","title":"","status":"SENT","signers":[],"documentCount":0,
			"sequentialSigning":false,"otpRequired":false,"archived":false,"retention":{"deletesAt":"2027-11-04T00:00:00Z"}}`, label, r.ID, shown(r.CreatedAt).Format(time.RFC3339Nano)))
	}
	fmt.Fprintf(w, `{"content":[%s],"page":%d,"size":%d,"totalElements":%d,"totalCapped":%t,"totalPages":1}`, strings.Join(content, ","), page, size, min(total, 10_000), total > 10_000)
}

// oddList returns a list with any mix of quirks, and bursts of envelopes at any pace.
func oddList(r *rand.Rand) *list {
	l := &list{
		maxSize: pick(r, 20, 37, 100, 1000), refuseLarge: r.IntN(2) == 0, exclusive: r.IntN(2) == 0, wholeSecond: r.IntN(2) == 0,
		round: pick(r, 0, time.Minute, 24*time.Hour), shift: pick(r, 0, -14*time.Hour, 5*time.Hour, -100*time.Hour), overcount: r.IntN(2),
	}
	for range r.IntN(4) {
		l.create(r.IntN(250), pick(r, 0, time.Millisecond, 250*time.Millisecond, time.Second, time.Hour))
	}
	return l
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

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
		l := oddList(r)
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
				l.create(1, pick(r, 0, time.Millisecond))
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

func TestAllEnvelopesGoesOnByDateWherePagesStop(t *testing.T) {
	for _, l := range []*list{{}, {refuseLarge: true, exclusive: true}, {round: 24 * time.Hour, shift: -5 * time.Hour}} {
		l.maxSize, l.deepest = 100, 500
		l.create(1600, 10*time.Minute)
		seen, err := l.walk(t, 0, func(string) {})
		require.NoError(t, err)
		assert.Len(t, seen, 1600)
	}
}

func TestANarrowWindowIsFoundByDate(t *testing.T) {
	l := &list{maxSize: 100}
	l.create(5000, 10*time.Second)
	l.unreadable = func(id string) bool { return id == l.rows[3990].ID || id == l.rows[4101].ID }
	f, count := newFake(t, l.serve), 0
	for _, err := range f.AllEnvelopes(t.Context(), client.ListEnvelopesParams{FromDate: &l.rows[4100].CreatedAt, ToDate: &l.rows[4000].CreatedAt}) {
		require.NoError(t, err, "an unreadable envelope outside the bounds is not reported")
		count++
	}
	assert.Equal(t, 101, count)
	assert.Less(t, f.calls.Load(), int32(10))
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

func TestDateBoundsHoldHoweverTheServiceReadsThem(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		l := oddList(r)
		l.create(120, time.Hour)
		from, to := pick(r, l.rows...).CreatedAt.Truncate(time.Second), pick(r, l.rows...).CreatedAt.Truncate(time.Second).Add(time.Second-1)
		var want, got []string
		for _, row := range l.rows {
			if !row.CreatedAt.Before(from) && !row.CreatedAt.After(to) {
				want = append(want, row.ID)
			}
		}
		for e, err := range newFake(t, l.serve).AllEnvelopes(t.Context(), client.ListEnvelopesParams{FromDate: &from, ToDate: &to}) {
			require.NoError(t, err, "seed %d", seed)
			got = append(got, e.ID)
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestUnreadableEnvelopesAreReportedAfterAllTheOthers(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 3))
		l := oddList(r)
		bad, share := map[string]bool{}, pick(r, 0.01, 0.5, 1)
		var want, wantBad, got, gotBad []string
		for _, row := range l.rows {
			if bad[row.ID] = r.Float64() < share; bad[row.ID] {
				wantBad = append(wantBad, row.ID)
			} else {
				want = append(want, row.ID)
			}
		}
		l.unreadable = func(id string) bool { return bad[id] }
		for e, err := range newFake(t, l.serve).AllEnvelopes(t.Context(), client.ListEnvelopesParams{}) {
			if fault, ok := errors.AsType[*client.UnreadableError](err); ok {
				require.Equal(t, e.ID, fault.ID)
				gotBad = append(gotBad, e.ID)
				continue
			}
			require.NoError(t, err, "seed %d", seed)
			require.Empty(t, gotBad)
			got = append(got, e.ID)
		}
		require.Equal(t, want, got, "seed %d", seed)
		require.Equal(t, wantBad, gotBad, "seed %d", seed)
	}
}

func TestAListAtRestCostsAboutOneRequestAPage(t *testing.T) {
	for _, gap := range []time.Duration{0, 100 * time.Millisecond} {
		l := &list{maxSize: 100, wholeSecond: true}
		l.create(3000, gap)
		f := newFake(t, l.serve)
		for _, err := range f.AllEnvelopes(t.Context(), client.ListEnvelopesParams{}) {
			require.NoError(t, err)
		}
		assert.LessOrEqual(t, f.calls.Load(), int32(45))
	}
}

func TestPagesMayBeSmallerThanPromised(t *testing.T) {
	l := &list{maxSize: 10}
	l.create(95, time.Minute)
	seen, err := l.walk(t, 0, func(string) {})
	require.NoError(t, err)
	assert.Len(t, seen, 95)
}

func TestAStaleTotalIsNotTakenForTheLargestPage(t *testing.T) {
	l := &list{maxSize: 100, overcount: 1}
	l.create(2, 0)
	seen, err := l.walk(t, 0, func(string) { l.create(min(4-l.created, 1), 0) })
	require.NoError(t, err)
	assert.Subset(t, seen, map[string]bool{"1": true, "2": true})
}

func TestAServiceThatCannotGoFurtherIsAnError(t *testing.T) {
	l := &list{maxSize: 100}
	l.create(250, 0)
	for name, page := range map[string]string{"the first page again": "0", "nothing": "99"} {
		var last error
		for _, last = range newFake(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("page") != "" {
				r.Form.Set("page", page)
			}
			l.serve(w, r)
		}).AllEnvelopes(t.Context(), client.ListEnvelopesParams{}) {
			continue
		}
		require.ErrorIs(t, last, client.ErrListUnstable, name)
	}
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
