package api

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Search returns the ids of the envelopes that have text in their id or title, newest first.
func (s *Service) Search(text string) (ids []string) {
	text = fold(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range slices.Backward(s.timeline) {
		if strings.Contains(e.id, text) || strings.Contains(e.foldedTitle, text) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// fold returns text as a hurried person types it: "Luis  Peña" gives "luis pena".
func fold(text string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return strings.Join(strings.Fields(bare), " ")
}
