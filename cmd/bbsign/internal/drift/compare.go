package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Changes are the differences between two contracts, each in a line, sorted.
type Changes struct {
	// Breaking ones can make a call fail, or lose a value.
	Breaking []string
	// Harmless ones are mostly additions, which the SDK ignores or passes on.
	Harmless []string
}

// A direction says who writes a schema's values, which decides what a change breaks.
type direction bool

const (
	weSend direction = true
	weRead direction = false
)

type comparison struct {
	ours, theirs       *Document
	breaking, harmless map[string]bool // a schema that several operations use is reported once
}

// Compare returns what is different in theirs. Schemas are matched by where they are used,
// so renaming one changes nothing. Our own schemas must not be recursive.
func (d *Document) Compare(theirs *Document) Changes {
	c := comparison{d, theirs, map[string]bool{}, map[string]bool{}}
	ourOps, theirOps := d.operations(), theirs.operations()
	for key, op := range ourOps {
		if other, ok := theirOps[key]; ok {
			c.operation(op, other)
		} else {
			c.note(true, "missing operation %s", op.name)
		}
	}
	for key, op := range theirOps {
		if _, ok := ourOps[key]; !ok {
			c.note(false, "new operation %s", op.name)
		}
	}
	// No operation refers to these by a status of its own.
	for _, name := range []string{"WebhookEvent", "ErrorResponse"} {
		if other := theirs.Components.Schemas[name]; other != nil {
			c.schema(name, weRead, d.Components.Schemas[name], other)
		} else {
			c.note(false, "schema %s is not served, so it was not compared", name)
		}
	}
	return Changes{slices.Sorted(maps.Keys(c.breaking)), slices.Sorted(maps.Keys(c.harmless))}
}

func (c comparison) note(breaks bool, format string, args ...any) {
	if breaks {
		c.breaking[fmt.Sprintf(format, args...)] = true
	} else {
		c.harmless[fmt.Sprintf(format, args...)] = true
	}
}

func (c comparison) operation(ours, theirs operation) {
	if theirs.needsToken() && !ours.needsToken() {
		c.note(true, "changed operation %s: it needs a token", ours.name)
	}
	c.schema(ours.OperationID+".parameters", weSend, c.ours.inputs(ours), c.theirs.inputs(theirs))
	c.schema(ours.OperationID+".request", weSend, c.ours.request(ours), c.theirs.request(theirs))
	c.schema(ours.OperationID+".reply", weRead, c.ours.reply(ours), c.theirs.reply(theirs))
}

func (c comparison) schema(place string, dir direction, ours, theirs *schema) {
	if ours == nil && theirs == nil {
		return
	}
	ours, name := c.ours.resolve(ours, place)
	theirs, _ = c.theirs.resolve(theirs, "")
	switch {
	case ours.Type != theirs.Type:
		c.note(true, "changed type of %s: %s, was %s", place, cmp.Or(theirs.Type, "none"), cmp.Or(ours.Type, "none"))
		return
	case ours.Format != theirs.Format && ours.Format != "":
		c.note(theirs.Format != "", "changed format of %s: %s, was %s", place, cmp.Or(theirs.Format, "none"), ours.Format)
	}
	c.enum(name, ours.enum(), theirs.enum())
	c.fields(name, dir, ours, theirs)
	c.schema(place+"[]", dir, ours.Items, theirs.Items)
	c.schema(place+"{}", dir, ours.values(), theirs.values())
}

// enum compares only lists that both have, since bb-sign declares most statuses as plain text.
func (c comparison) enum(name string, ours, theirs []string) {
	if len(ours) == 0 || len(theirs) == 0 {
		return
	}
	for _, value := range slices.Concat(ours, theirs) {
		switch {
		case !slices.Contains(ours, value):
			c.note(false, "new value %s of %s", value, name)
		case !slices.Contains(theirs, value):
			c.note(true, "missing value %s of %s", value, name)
		}
	}
}

func (c comparison) fields(name string, dir direction, ours, theirs *schema) {
	for field, s := range ours.Properties {
		place := name + "." + field
		other, ok := theirs.Properties[field]
		if !ok {
			c.note(true, "missing field %s", place)
			continue
		}
		switch was, is := slices.Contains(ours.Required, field), slices.Contains(theirs.Required, field); {
		case is && !was:
			c.note(dir == weSend, "changed field %s: required, was optional", place)
		case was && !is:
			c.note(dir == weRead, "changed field %s: optional, was required", place)
		}
		c.schema(place, dir, s, other)
	}
	for field := range theirs.Properties {
		switch _, known := ours.Properties[field]; {
		case known:
		case dir == weSend && slices.Contains(theirs.Required, field):
			c.note(true, "new required field %s.%s", name, field)
		default:
			c.note(false, "new field %s.%s", name, field)
		}
	}
}
