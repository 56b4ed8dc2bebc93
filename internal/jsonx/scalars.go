package jsonx

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	"github.com/go-faster/jx"
)

// raw returns the next value as it is written, if it is of the wanted kind.
func (d *Decoder) raw(kind jx.Type, description string) ([]byte, *Error) {
	if d.jx.Next() != kind {
		return nil, d.mismatch(description)
	}
	raw, err := d.jx.Raw()
	if !d.check(err) {
		return nil, isNot(description)
	}
	return raw, nil
}

// text returns the content of the next string, which is valid until the next read.
func (d *Decoder) text(description string) ([]byte, *Error) {
	if d.jx.Next() != jx.String {
		return nil, d.mismatch(description)
	}
	if d.surrogates {
		return d.textWithSurrogates(), nil
	}
	text, err := d.jx.StrBytes()
	d.check(err)
	return text, nil
}

// textWithSurrogates leaves escapes to encoding/json. After half a surrogate pair, such
// as a cut emoji, jx would also spoil a whole pair that follows.
func (d *Decoder) textWithSurrogates() []byte {
	raw, err := d.jx.Raw()
	if d.check(err) && bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var text string
	d.check(json.Unmarshal(raw, &text))
	return []byte(text)
}

// set stores a scalar. Null leaves the destination as it is, as in encoding/json.
func set[T any](dst *T, value T, fault *Error) *Error {
	if fault != errNull {
		*dst = value
	}
	return fault
}

// String reads a string or an enum.
func String[T ~string](dst *T, d *Decoder) *Error {
	text, fault := d.text("a string")
	return set(dst, T(d.keep(text)), fault)
}

// ID reads a string that must not be empty.
func ID(dst *string, d *Decoder) *Error {
	fault := String(dst, d)
	if fault == nil && *dst == "" {
		return &Error{Problem: "is empty"}
	}
	return fault
}

// Time reads an RFC 3339 time.
func Time(dst *time.Time, d *Decoder) *Error {
	const description = "an RFC 3339 time"
	var t time.Time
	text, fault := d.text(description)
	if fault == nil && t.UnmarshalText(text) != nil {
		fault = isNot(description)
	}
	return set(dst, t, fault)
}

// Bool reads true or false.
func Bool(dst *bool, d *Decoder) *Error {
	raw, fault := d.raw(jx.Bool, "true or false")
	return set(dst, string(raw) == "true", fault)
}

// Int reads a whole number.
func Int[T int32 | int64](dst *T, d *Decoder) *Error {
	const description = "a whole number in range"
	raw, fault := d.raw(jx.Number, description)
	if fault != nil {
		return set(dst, 0, fault)
	}
	n, err := strconv.ParseInt(string(raw), 10, 64)
	if err != nil || int64(T(n)) != n {
		return set(dst, 0, isNot(description))
	}
	return set(dst, T(n), nil)
}

// Float reads any number.
func Float(dst *float64, d *Decoder) *Error {
	const description = "a number in range"
	raw, fault := d.raw(jx.Number, description)
	if fault != nil {
		return set(dst, 0, fault)
	}
	n, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return set(dst, 0, isNot(description))
	}
	return set(dst, n, nil)
}
