package jsonx

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Present reports for each of the distinct dotted paths whether data has a value
// there other than null. It tells an absent field from one that decoded to zero,
// and reads no further than it must.
func Present(data []byte, paths ...string) []bool {
	s := search{
		dec:     jsontext.NewDecoder(bytes.NewBuffer(data), Tolerant),
		wanted:  make(map[string]int, len(paths)),
		parents: map[string]bool{"": true},
		found:   make([]bool, len(paths)),
	}
	for i, path := range paths {
		path = "." + strings.ToLower(path)
		s.wanted[path] = i
		for ; path != ""; s.parents[path] = true {
			path = path[:strings.LastIndexByte(path, '.')]
		}
	}
	s.visit("")
	return s.found
}

type search struct {
	dec     *jsontext.Decoder
	wanted  map[string]int  // paths not found yet, with their places in found
	parents map[string]bool // the objects and arrays that lead to them
	found   []bool
}

// visit reads the value at path, and reports whether the search goes on.
func (s *search) visit(path string) bool {
	kind := s.dec.PeekKind()
	if i, ok := s.wanted[path]; ok && kind != 'n' {
		s.found[i] = true
		delete(s.wanted, path)
	}
	if len(s.wanted) == 0 {
		return false
	}
	if !s.parents[path] || (kind != '{' && kind != '[') {
		return s.dec.SkipValue() == nil
	}
	if _, err := s.dec.ReadToken(); err != nil {
		return false
	}
	for i := 0; s.dec.PeekKind() != '}' && s.dec.PeekKind() != ']'; i++ {
		step := strconv.Itoa(i)
		if kind == '{' {
			name, err := s.dec.ReadToken()
			if err != nil {
				return false
			}
			step = strings.ToLower(name.String())
		}
		if !s.visit(path + "." + step) {
			return false
		}
	}
	_, err := s.dec.ReadToken()
	return err == nil
}
