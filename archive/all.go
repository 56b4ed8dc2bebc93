package archive

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Filter chooses envelopes. An envelope must match every field that is set, so the zero
// Filter chooses all. Text is compared without regard to letter case, accents and spacing.
type Filter struct {
	// From and To bound the time of completion, and are both included.
	From, To time.Time
	// Title is a part of the title.
	Title string
	// Signer is a part of any signer's name or e-mail address.
	Signer string
	// Labels are keys with their whole values.
	Labels map[string]string
}

func (f Filter) matches(e Envelope) bool {
	contains := func(text, part string) bool { return part == "" || strings.Contains(fold(text), fold(part)) }
	labels := map[string]string{}
	for key, value := range e.Labels {
		labels[fold(key)] = value
	}
	for key, want := range f.Labels {
		if value, ok := labels[fold(key)]; !ok || fold(value) != fold(want) {
			return false
		}
	}
	signedBy := func(s Signer) bool { return contains(s.Name, f.Signer) || contains(s.Email, f.Signer) }
	return !e.date().Before(f.From) && (f.To.IsZero() || !e.date().After(f.To)) &&
		contains(e.Title, f.Title) && (f.Signer == "" || slices.ContainsFunc(e.Signers, signedBy))
}

// date is the time of creation if bb-sign gave no time for any signature.
func (e Envelope) date() time.Time { return cmp.Or(e.CompletedAt, e.CreatedAt) }

func newestFirst(a, b *Manifest) int {
	return cmp.Or(b.Envelope.date().Compare(a.Envelope.date()), cmp.Compare(a.Envelope.ID, b.Envelope.ID))
}

// fold makes "CESIÓN  de" and "cesion de" the same.
func fold(text string) string {
	dropAccent := func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}
	return strings.Join(strings.Fields(strings.Map(dropAccent, norm.NFD.String(cases.Fold().String(text)))), " ")
}

// All yields the manifests of the stored envelopes that match f, as [Archive.Manifest] gives
// them, the latest completion first. It does not call bb-sign.
//
// An envelope that cannot be read may be a match, so it is
// yielded after the others as an error that is a [Problem]; you may go on past it. Any other
// error is the only thing yielded, and is as that of [Archive.Check].
func (a *Archive) All(ctx context.Context, f Filter) iter.Seq2[*Manifest, error] {
	return func(yield func(*Manifest, error) bool) {
		matches, report, err := a.forEachMatch(ctx, f, func(*holdings, *Manifest) Report { return Report{} })
		if err != nil {
			yield(nil, err)
			return
		}
		for _, m := range matches {
			if !yield(m, nil) {
				return
			}
		}
		for _, p := range report.Problems {
			if !yield(nil, p) {
				return
			}
		}
	}
}

// forEachMatch works on several matching envelopes at once, and returns them in order.
func (a *Archive) forEachMatch(ctx context.Context, f Filter, work func(*holdings, *Manifest) Report) (matches []*Manifest, _ Report, _ error) {
	var mu sync.Mutex
	report, err := a.forEachCompleted(ctx, func(id string) Report {
		h, err := a.recallWithManifest(ctx, id)
		if err != nil {
			return Report{Problems: []Problem{{id, ManifestName, reasonFor(err), err}}}
		}
		m := h.rebuilt()
		if !f.matches(m.Envelope) {
			return Report{}
		}
		mu.Lock()
		matches = append(matches, m)
		mu.Unlock()
		return work(h, m)
	})
	report.Envelopes = len(matches)
	slices.SortFunc(matches, newestFirst)
	return matches, report, err
}
