package layout

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// A Tally counts requests for an envelope's evidence files, with a file for each.
type Tally string

// The tallies.
const (
	// Asked: a request was about to be made.
	Asked Tally = "asked"
	// Failed: a request ran to its end, and a file was not stored.
	Failed Tally = "failed"
)

// TallyWindow is how long a request stays in a tally.
const TallyWindow = 24 * time.Hour

// A note is one file of a tally.
type note struct {
	name  string
	tally Tally
	at    time.Time
}

var noteName = regexp.MustCompile(`^(asked|failed)-([0-9]{1,12})-[A-Z2-7]+$`)

func parseNote(name string) (note, bool) {
	match := noteName.FindStringSubmatch(name)
	if match == nil {
		return note{}, false
	}
	seconds, _ := strconv.ParseInt(match[2], 10, 64) // the pattern admits only what fits
	return note{name, Tally(match[1]), time.Unix(seconds, 0)}, true
}

// Count returns how many requests a tally had within some time of now, when r was read.
func (r *Records) Count(t Tally, now time.Time, within time.Duration) (count int) {
	for _, n := range r.notes {
		if n.tally == t && now.Sub(n.at).Abs() < within {
			count++
		}
	}
	return count
}

// Note adds a request to a tally, and removes those that are too old to count. The file is
// not empty, so that a full disk refuses it.
func (r *Records) Note(ctx context.Context, t Tally, now time.Time) (withdraw func() error, _ error) {
	for _, n := range r.notes {
		if n.tally == t && now.Sub(n.at) >= TallyWindow {
			if err := r.layout.store.delete(ctx, recordsFolder(r.id)+"/"+n.name); err != nil {
				return nil, err
			}
		}
	}
	name := fmt.Sprintf("%s/%s-%d-%s", recordsFolder(r.id), t, now.Unix(), rand.Text())
	withdraw = func() error { return r.layout.store.delete(ctx, name) }
	return withdraw, r.layout.write(ctx, name, []byte(now.UTC().Format(time.RFC3339)+"\n"))
}
