package page

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A query is the part of the lists that the address asks for:
//
//	q, envelopes                                     the envelopes' filter, and their page
//	status, type, envelope, subscription, deliveries the deliveries' filters, and their page
//	keep                                             rows that the user is at, whatever the rest says
type query url.Values

// Get returns a parameter.
func (q query) Get(name string) string { return strings.TrimSpace(url.Values(q).Get(name)) }

func (q query) page(list string) int {
	n, _ := strconv.ParseUint(q.Get(list), 10, 20) // what is no number means the first
	return int(n)
}

// kept returns the ids of the rows to keep that start with prefix, without it.
func (q query) kept(prefix string) (ids []string) {
	for _, row := range q["keep"] {
		if id, ok := strings.CutPrefix(row, prefix); ok && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// With returns a link that differs in one parameter.
func (q query) With(name, value string) string {
	values := url.Values(maps.Clone(q))
	values.Del("keep")
	values.Set(name, value)
	return "?" + values.Encode()
}

// deliveriesOf returns a link to the deliveries that pass one filter alone.
func (q query) deliveriesOf(filter, value string) string {
	return query{"q": q["q"], "envelopes": q["envelopes"]}.With(filter, value) + "#deliveries-title"
}

// A pager links to a list's neighbouring pages, where there are any.
type pager struct{ List, Newer, Older string }

func (q query) pager(list string, more bool) pager {
	p, number := pager{List: list}, q.page(list)
	if number > 0 {
		p.Newer = q.With(list, strconv.Itoa(number-1))
	}
	if more {
		p.Older = q.With(list, strconv.Itoa(number+1))
	}
	return p
}

// onPage returns the items on a list's page, and whether more follow.
func onPage[T any](items []T, number, size int) (page []T, more bool) {
	first, end := min(number*size, len(items)), min((number+1)*size, len(items))
	return items[first:end:end], end < len(items)
}
