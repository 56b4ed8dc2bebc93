package drift

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Unknown returns the fields and enum values in a reply that the contract does not have.
// The operation is given by its id, in any letter case. The result holds nothing that a
// person wrote: no other value, and no key of a map.
func (d *Document) Unknown(operationID string, reply []byte) []string {
	for _, op := range d.operations() {
		if strings.EqualFold(op.OperationID, operationID) {
			return d.unknown(op.OperationID, d.reply(op), reply)
		}
	}
	return nil
}

var (
	fieldName = regexp.MustCompile(`^[a-z_][A-Za-z0-9_]{0,60}$`)
	constant  = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,60}$`)
)

// unknown passes over a value of the wrong type, which is for the decoders to report.
func (d *Document) unknown(place string, s *schema, value json.RawMessage) (found []string) {
	s, name := d.resolve(s, place)
	var (
		text   string
		items  []json.RawMessage
		fields map[string]json.RawMessage
	)
	switch {
	case len(s.Enum) > 0 && json.Unmarshal(value, &text) == nil:
		if text != "" && !slices.Contains(s.enum(), text) {
			found = append(found, "unknown value "+shown(constant, text)+" of "+name)
		}
	case s.Items != nil && json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			found = append(found, d.unknown(place+"[]", s.Items, item)...)
		}
	case len(s.Properties) > 0 && json.Unmarshal(value, &fields) == nil:
		for field, value := range fields {
			if known, ok := s.Properties[field]; ok {
				found = append(found, d.unknown(name+"."+field, known, value)...)
			} else {
				found = append(found, "unknown field "+name+"."+shown(fieldName, field))
			}
		}
	}
	return found
}

// shown keeps text out of a report unless it has the form of a name in a program.
func shown(form *regexp.Regexp, text string) string {
	if !form.MatchString(text) {
		return "(not shown)"
	}
	return text
}
