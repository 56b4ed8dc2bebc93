package jsonx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// A Field is a member of an object in the contract. An object has at most [MaxFields].
type Field struct {
	Name     string
	Required bool
}

// MaxFields is how many fields [Decoder.Object] can keep track of.
const MaxFields = 64

// Object reads an object, calling read with the index of each field that it meets.
// It returns the first fault in a required field. A fault in an optional one is a [Skip].
func (d *Decoder) Object(fields []Field, read func(field int) *Error) *Error {
	var first *Error
	var seen uint64
	if fault := d.members(func(key []byte) {
		i := find(fields, key)
		if i < 0 {
			d.check(d.jx.Skip())
			return
		}
		mark := len(d.skips)
		fault := read(i)
		if fault == errNull {
			return
		}
		seen |= 1 << i
		if fault != nil && !fields[i].Required {
			d.skips, fault = append(d.skips[:mark], Skip{Cause: fault}), nil
		}
		if len(d.skips) > mark {
			d.placeSkips(mark, fields[i].Name)
		}
		if fault != nil && first == nil {
			first = fault.in(fields[i].Name)
		}
	}); fault != nil || first != nil {
		return cmp.Or(fault, first)
	}
	for i, field := range fields {
		if field.Required && seen&(1<<i) == 0 {
			return Missing(field.Name)
		}
	}
	return nil
}

// find prefers an exact name, and else ignores letter case, as encoding/json does.
func find(fields []Field, key []byte) int {
	for i := range fields {
		if name := fields[i].Name; len(name) == len(key) && name[0] == key[0] && name == string(key) {
			return i
		}
	}
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, string(key)) })
}

// placeSkips puts the skips from mark on below name.
func (d *Decoder) placeSkips(mark int, name string) {
	for i, skip := range d.skips[mark:] {
		d.skips[mark+i] = Skip{strings.TrimSuffix(name+"."+skip.Field, "."), skip.Cause.in(name)}
	}
}

func (d *Decoder) members(read func(key []byte)) *Error {
	if fault := d.expect(jx.Object, "an object"); fault != nil {
		return fault
	}
	d.check(d.jx.ObjBytes(func(_ *jx.Decoder, key []byte) error {
		read(key)
		return nil
	}))
	return nil
}

// Items reads an array, calling read for each item up to the first fault. Null is
// an empty array.
func (d *Decoder) Items(read func(index int) *Error) *Error {
	switch fault := d.expect(jx.Array, "an array"); {
	case fault == errNull:
		return nil
	case fault != nil:
		return fault
	}
	var first *Error
	index := -1
	d.check(d.jx.Arr(func(*jx.Decoder) error {
		if index++; first != nil {
			return d.jx.Skip()
		}
		mark := len(d.skips)
		if fault := read(index); fault != nil {
			first = fault.in(strconv.Itoa(index))
		}
		if len(d.skips) > mark {
			d.placeSkips(mark, strconv.Itoa(index))
		}
		return nil
	}))
	return first
}

// List reads an array into a slice. One bad item spoils it all.
func List[T any](dst *[]T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	var items []T
	if d.jx.Next() == jx.Array {
		items = []T{}
	}
	fault := d.Items(func(i int) *Error {
		if i == cap(items) {
			items = slices.Grow(items, max(i, 2))
		}
		items = items[:i+1]
		return read(&items[i], d)
	})
	if *dst = items; fault != nil {
		*dst = nil
	}
	return fault
}

// Map reads an object of strings. Null is an empty map.
func Map(dst *map[string]string, d *Decoder) *Error {
	var first *Error
	entries := map[string]string{}
	fault := d.members(func(key []byte) {
		var value string
		if fault := String(&value, d); fault != nil && fault != errNull {
			first = &Error{Problem: "has a value that " + fault.Problem}
		}
		entries[d.keep(key)] = value
	})
	if *dst = entries; fault != nil || first != nil {
		*dst = nil
	}
	if fault == errNull {
		return nil
	}
	return cmp.Or(fault, first)
}

// Pointer reads a value that is nil when it is null or spoiled.
func Pointer[T any](dst **T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	*dst = nil
	if d.jx.Next() == jx.Null {
		d.check(d.jx.Skip())
		return errNull
	}
	value := new(T)
	fault := read(value, d)
	if fault == nil {
		*dst = value
	}
	return fault
}
