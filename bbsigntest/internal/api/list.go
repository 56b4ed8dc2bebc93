package api

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
	totalCap        = 10_000
)

var statuses = []events.EnvelopeStatus{
	events.EnvelopeStatusDraft, events.EnvelopeStatusSent, events.EnvelopeStatusInProgress,
	events.EnvelopeStatusCompleted, events.EnvelopeStatusCancelled, events.EnvelopeStatusExpired,
}

func (s session) ListEnvelopes(params wire.ListEnvelopesParams) (wire.EnvelopePage, error) {
	f, err := newFilter(params)
	if err != nil {
		return wire.EnvelopePage{}, err
	}
	if params.Page < 0 || params.Size < 0 {
		return wire.EnvelopePage{}, wire.Invalid("page and size must not be negative")
	}
	page := wire.EnvelopePage{Content: []wire.Envelope{}, Page: params.Page, Size: min(cmp.Or(params.Size, defaultPageSize), maxPageSize)}
	size := int64(page.Size)
	first, matched := int64(page.Page)*size, int64(0)
	for e := range s.newestFirst(f) {
		if first <= matched && matched < first+size {
			page.Content = append(page.Content, s.describe(e))
		}
		if matched++; matched > totalCap && matched >= first+size {
			break
		}
	}
	page.TotalElements, page.TotalCapped = min(matched, totalCap), matched > totalCap
	page.TotalPages = int32((page.TotalElements + size - 1) / size)
	return page, nil
}

func (s session) GetEnvelopeStats(params wire.GetEnvelopeStatsParams) (wire.EnvelopeStats, error) {
	var total int64
	count := map[events.EnvelopeStatus]int64{}
	for e := range s.newestFirst(&filter{ListEnvelopesParams: wire.ListEnvelopesParams{WorkspaceID: params.WorkspaceID}}) {
		total++
		count[e.status]++
	}
	return wire.EnvelopeStats{
		Total:      total,
		Draft:      count[events.EnvelopeStatusDraft],
		Sent:       count[events.EnvelopeStatusSent],
		InProgress: count[events.EnvelopeStatusInProgress],
		Completed:  count[events.EnvelopeStatusCompleted],
		Cancelled:  count[events.EnvelopeStatusCancelled],
		Expired:    count[events.EnvelopeStatusExpired],
	}, nil
}

// newestFirst yields the envelopes that pass f and are not archived.
func (s *Service) newestFirst(f *filter) iter.Seq[*envelope] {
	span := s.timeline
	span = span[sort.Search(len(span), func(i int) bool { return !span[i].createdAt.Before(f.FromDate) }):]
	if !f.ToDate.IsZero() {
		span = span[:sort.Search(len(span), func(i int) bool { return span[i].createdAt.After(f.ToDate) })]
	}
	return func(yield func(*envelope) bool) {
		for _, e := range slices.Backward(span) {
			if !e.isArchived() && f.matches(e) && !yield(e) {
				return
			}
		}
	}
}

type filter struct {
	wire.ListEnvelopesParams
	labels []label
}

type label struct{ key, value string }

func newFilter(params wire.ListEnvelopesParams) (*filter, error) {
	if params.Status != "" && !slices.Contains(statuses, params.Status) {
		return nil, wire.Invalid("status must be one of %v", statuses)
	}
	f := &filter{ListEnvelopesParams: params}
	f.Title = strings.ToLower(f.Title)
	for pair := range strings.FieldsFuncSeq(params.Labels, func(r rune) bool { return r == ',' }) {
		key, value, ok := strings.Cut(pair, ":")
		if !ok {
			return nil, wire.Invalid("labels must be key:value pairs, with commas between them")
		}
		f.labels = append(f.labels, label{storedKey(key), value})
	}
	return f, nil
}

func (f *filter) matches(e *envelope) bool {
	return (f.Status == "" || f.Status == e.status) &&
		(f.WorkspaceID == "" || f.WorkspaceID == e.workspace.ID) &&
		strings.Contains(e.lowerTitle, f.Title) &&
		!slices.ContainsFunc(f.labels, func(l label) bool {
			value, ok := e.labels[l.key]
			return !ok || value != l.value
		})
}
