// Package jsonx is what the generated decoders stand on. They read what encoding/json
// reads, check required fields in the same pass, and never quote the input in an error.
//
// Each reader consumes one whole value. If that is of the wrong shape, the reader
// leaves its destination zero and returns an [*Error], and decoding can go on. Where a
// name is repeated, the later value is read over the earlier, as in encoding/json.
package jsonx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// ErrSyntax means that the input is not one JSON value.
var ErrSyntax = errors.New("the body is not valid JSON")

// Error is a value of the wrong shape. It has only the contract's field names and
// array indexes, since the input's values and map keys can be personal data or secrets.
type Error struct {
	Field   string // a dotted path; empty for the whole input
	Problem string // continues a sentence that starts with the field
}

func (e *Error) Error() string {
	if e.Field == "" {
		return "the body " + e.Problem
	}
	return fmt.Sprintf("field %q %s", e.Field, e.Problem)
}

// Missing returns the error for a required field that is absent or null.
func Missing(field string) *Error { return &Error{field, errNull.Problem} }

// errNull is what a reader returns for null, which an object treats as absence.
var errNull = &Error{Problem: "is missing"}

// in returns e as seen from the object or array that holds its value under name.
func (e *Error) in(name string) *Error {
	return &Error{strings.TrimSuffix(name+"."+e.Field, "."), e.Problem}
}

// A Skip is an optional field that could not be read, and was left zero.
type Skip struct {
	Field string // a dotted path
	Cause *Error // in that field or below it
}

// A Decoder reads one body.
type Decoder struct {
	jx         jx.Decoder
	invalid    bool // the syntax is broken
	surrogates bool // the body may have escapes from \ud800 on
	skips      []Skip

	// Strings are cut from a copy of part of the body, which spares each an allocation.
	body     []byte
	window   string
	windowAt int
}

// maxWindow is the most memory that one short string can keep alive.
const maxWindow = 2048

var decoders = sync.Pool{New: func() any { return new(Decoder) }}

// NewDecoder returns a decoder for body. Nothing that it decodes refers to body.
func NewDecoder(body []byte) *Decoder {
	if !utf8.Valid(body) {
		body = []byte(string([]rune(string(body)))) // U+FFFD for each bad byte, as in encoding/json
	}
	d, _ := decoders.Get().(*Decoder)
	d.body = body
	d.surrogates = bytes.Contains(body, []byte(`\u`)) && (bytes.Contains(body, []byte(`\ud`)) || bytes.Contains(body, []byte(`\uD`)))
	d.jx.ResetBytes(body)
	return d
}

// Finish ends the use of d, after the top value was read. It returns the optional fields
// that were skipped, or [ErrSyntax], which outranks whatever the readers returned.
func (d *Decoder) Finish() ([]Skip, error) {
	defer func() {
		*d = Decoder{}
		decoders.Put(d)
	}()
	if d.invalid || d.jx.Next() != jx.Invalid || d.jx.Skip() != io.EOF { //nolint:errorlint // jx returns EOF itself only when nothing but space is left
		return nil, ErrSyntax
	}
	return d.skips, nil
}

// check notes broken syntax, and ends the input so that every reader returns.
func (d *Decoder) check(err error) bool {
	if err != nil {
		d.invalid = true
		d.jx.ResetBytes(nil)
	}
	return err == nil
}

// mismatch skips a value that is not of the wanted kind.
func (d *Decoder) mismatch(description string) *Error {
	null := d.jx.Next() == jx.Null
	if d.check(d.jx.Skip()); null {
		return errNull
	}
	return isNot(description)
}

func isNot(description string) *Error { return &Error{Problem: "is not " + description} }

// keep returns text as a string. Unless it had escapes, text lies in the body, and the
// string is cut from a copy of the window around it.
func (d *Decoder) keep(text []byte) string {
	start := cap(d.body) - cap(text)
	if len(text) == 0 || start < 0 || start >= len(d.body) || &d.body[start] != &text[0] {
		return string(text)
	}
	end := start + len(text)
	if start < d.windowAt || end > d.windowAt+len(d.window) {
		d.window, d.windowAt = string(d.body[start:max(end, min(start+maxWindow, len(d.body)))]), start
	}
	return d.window[start-d.windowAt : end-d.windowAt]
}
