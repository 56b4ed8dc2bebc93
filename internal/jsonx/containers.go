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

// Unknown is the index of a field that is not in the contract.
const Unknown = -1

// Object reads an object. For each member it calls read, which either reads the value
// and returns the field's index, or returns [Unknown].
//
// Object returns the first fault in a required field. A fault in an optional one is a [Skip].
func (d *Decoder) Object(fields []Field, read func(name []byte) (int, *Error)) *Error {
	if d.jx.Next() != jx.Object {
		return d.mismatch("an object")
	}
	var first *Error
	var seen uint64
	err := d.jx.ObjBytes(func(_ *jx.Decoder, name []byte) error {
		mark := len(d.skips)
		i, fault := read(name)
		if i == Unknown {
			i, fault = d.inAnotherCase(fields, name, read)
		}
		if i == Unknown || fault == errNull {
			return nil
		}
		seen |= 1 << i
		if fault != nil && !fields[i].Required {
			d.skip(mark, fault)
			fault = nil
		}
		if len(d.skips) > mark {
			d.placeSkips(mark, fields[i].Name)
		}
		if fault != nil && first == nil {
			first = fault.in(fields[i].Name)
		}
		return nil
	})
	if d.check(err); first != nil {
		return first
	}
	for i := range fields {
		if seen&(1<<i) == 0 && fields[i].Required {
			return Missing(fields[i].Name)
		}
	}
	return nil
}

// inAnotherCase reads a member whose name differs from a field's only in letter case,
// as encoding/json does. It skips any other.
func (d *Decoder) inAnotherCase(fields []Field, name []byte, read func([]byte) (int, *Error)) (int, *Error) {
	for _, field := range fields {
		if strings.EqualFold(field.Name, string(name)) {
			return read([]byte(field.Name))
		}
	}
	d.check(d.jx.Skip())
	return Unknown, nil
}

// placeSkips puts the skips from mark on below name.
func (d *Decoder) placeSkips(mark int, name string) {
	for i, skip := range d.skips[mark:] {
		d.skips[mark+i] = Skip{strings.TrimSuffix(name+"."+skip.Field, "."), skip.Cause.in(name)}
	}
}

// Drop is what an item's reader returns to have [List] leave that item out.
var Drop = &Error{Problem: "was left out"}

// List reads an array. One bad item spoils it all. Null is an empty array.
func List[T any](dst *[]T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	list := (*dst)[:0]
	*dst = nil
	if d.jx.Next() != jx.Array {
		return unlessNull(d.mismatch("an array"))
	}
	var first *Error
	if list == nil {
		list = []T{}
	}
	index := -1
	err := d.jx.Arr(func(*jx.Decoder) error {
		if index++; first != nil {
			return d.jx.Skip()
		}
		n, mark := len(list), len(d.skips)
		if n == cap(list) {
			list = slices.Grow(list, max(n, 2))
		}
		list = list[:n+1]
		if fault := read(&list[n], d); fault == Drop {
			list = slices.Delete(list, n, n+1)
		} else if fault != nil {
			first = fault.in(strconv.Itoa(index))
		}
		if len(d.skips) > mark {
			d.placeSkips(mark, strconv.Itoa(index))
		}
		return nil
	})
	if d.check(err); first == nil {
		*dst = list
	}
	return first
}

// OptionalList is [List] for an array whose bad items are each a [Skip].
func OptionalList[T any](dst *[]T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	return List(dst, d, func(item *T, d *Decoder) *Error {
		mark := len(d.skips)
		fault := read(item, d)
		if fault == nil {
			return nil
		}
		d.skip(mark, fault)
		return Drop
	})
}

// skip records a fault as a skip, in place of those since mark, which lie within it.
func (d *Decoder) skip(mark int, fault *Error) {
	d.skips = append(d.skips[:mark], Skip{Cause: fault})
}

func unlessNull(fault *Error) *Error {
	if fault == errNull {
		return nil
	}
	return fault
}

// Map reads an object of strings. Null is an empty map. One with a bad value keeps the others.
func Map(dst *map[string]string, d *Decoder) *Error {
	entries := *dst
	*dst = nil
	if d.jx.Next() != jx.Object {
		return unlessNull(d.mismatch("an object"))
	}
	var bad *Error
	if entries == nil {
		entries = map[string]string{}
	}
	d.check(d.jx.ObjBytes(func(_ *jx.Decoder, key []byte) error {
		var value string
		if fault := unlessNull(String(&value, d)); fault != nil {
			bad = cmp.Or(bad, fault)
		} else {
			entries[d.keep(key)] = value
		}
		return nil
	}))
	if *dst = entries; bad != nil {
		return &Error{Problem: "has a value that " + bad.Problem}
	}
	return nil
}

// Pointer reads a value that is nil when it is null or spoiled.
func Pointer[T any](dst **T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	value := *dst
	*dst = nil
	if d.jx.Next() == jx.Null {
		d.check(d.jx.Skip())
		return errNull
	}
	if value == nil {
		value = new(T)
	}
	fault := read(value, d)
	if fault == nil {
		*dst = value
	}
	return fault
}

// Partial is [Pointer] for an object that is kept, with what could be read of it, even
// if it has a fault.
func Partial[T any](dst **T, d *Decoder, read func(*T, *Decoder) *Error) *Error {
	if d.jx.Next() != jx.Object {
		return Pointer(dst, d, read)
	}
	if *dst == nil {
		*dst = new(T)
	}
	return read(*dst, d)
}
