package bbsigntest_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func (f *fixture) list(params client.ListEnvelopesParams) (ids []string) {
	for _, e := range ok(f.c.ListEnvelopes(f.ctx, params)).Content {
		ids = append(ids, e.ID)
	}
	return ids
}

// fill adds n envelopes, each with a title and a label of its own.
func (f *fixture) fill(n int) (ids []string) {
	for i := range n {
		number := strconv.Itoa(i)
		ids = append(ids, ok(f.Seed(bbsigntest.Sample{Title: "Contract " + number, Labels: map[string]string{"n": number, "kind": "lease"}})))
	}
	return ids
}

func TestListFilters(t *testing.T) {
	f := start(t)
	id := f.fill(3)
	f.signed(id[0])
	middle := &f.envelope(id[1]).CreatedAt
	for name, test := range map[string]struct {
		params client.ListEnvelopesParams
		want   []string
	}{
		"newest first":      {client.ListEnvelopesParams{}, []string{id[2], id[1], id[0]}},
		"a later page":      {client.ListEnvelopesParams{Page: 1, Size: 2}, id[:1]},
		"past the end":      {client.ListEnvelopesParams{Page: 1}, nil},
		"status":            {client.ListEnvelopesParams{Status: events.EnvelopeStatusCompleted}, id[:1]},
		"part of the title": {client.ListEnvelopesParams{Title: "TRACT 2"}, id[2:]},
		"every label":       {client.ListEnvelopesParams{Labels: "kind:lease,n:1"}, id[1:2]},
		"inclusive dates":   {client.ListEnvelopesParams{FromDate: middle, ToDate: middle}, id[1:2]},
	} {
		assert.Equal(t, test.want, f.list(test.params), name)
	}
	for _, params := range []client.ListEnvelopesParams{{Status: "sent"}, {Labels: "lease"}, {Page: -1}} {
		f.refused(errOf(f.c.ListEnvelopes(f.ctx, params)), 400, client.ErrorCodeValidationFailed)
	}
}

func TestTheTotalStopsAt10000ButPagesGoOn(t *testing.T) {
	f := start(t)
	oldest := f.fill(10_000)[0]
	assert.False(t, ok(f.c.ListEnvelopes(f.ctx, client.ListEnvelopesParams{})).TotalCapped)

	f.sent()
	page := ok(f.c.ListEnvelopes(f.ctx, client.ListEnvelopesParams{Page: 100, Size: 500}))
	require.Len(t, page.Content, 1)
	assert.Equal(t, oldest, page.Content[0].ID)
	page.Content = nil
	assert.Equal(t, &client.EnvelopePage{Page: 100, Size: 100, TotalElements: 10_000, TotalPages: 100, TotalCapped: true}, page)
}

func BenchmarkList100000(b *testing.B) {
	f := start(b)
	f.fill(100_000)
	for _, test := range []struct {
		name   string
		params client.ListEnvelopesParams
	}{
		{"first page", client.ListEnvelopesParams{}},
		{"last page", client.ListEnvelopesParams{Page: 4999}},
		{"title", client.ListEnvelopesParams{Title: "contract 12345"}},
		{"label", client.ListEnvelopesParams{Labels: "n:12345"}},
	} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				require.NotEmpty(b, f.list(test.params))
			}
		})
	}
}

// BenchmarkSignAndDeliver takes one envelope from nothing to its six accepted deliveries.
func BenchmarkSignAndDeliver(b *testing.B) {
	f := start(b)
	sub := f.subscribe(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	f.SealCertificate() // its key is made once in a process
	for b.Loop() {
		f.completed()
		require.Equal(b, bbsigntest.Delivered, sub.LastDeliveries(1)[0].Status)
	}
}

// BenchmarkSeedAndSign completes an envelope whose files nobody asks for.
func BenchmarkSeedAndSign(b *testing.B) {
	f := start(b)
	for b.Loop() {
		f.completed()
	}
}
