// Package drift finds where bb-sign has moved away from the contract that this version
// was generated from: in the contract that it serves, or in a reply.
package drift

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Document is the part of an OpenAPI 3.0 or 3.1 document that a client depends on.
type Document struct {
	Paths      map[string]pathItem
	Security   []map[string][]string
	Components struct {
		Schemas       map[string]*schema
		Parameters    map[string]parameter
		Responses     map[string]body
		RequestBodies map[string]body
	}
}

type pathItem struct {
	Get, Post, Put, Patch, Delete *operation
	Parameters                    []parameter
}

type operation struct {
	OperationID string
	Parameters  []parameter
	RequestBody body
	Responses   map[string]body
	Security    []map[string][]string

	name string // as in "GET /api/v1/envelopes/{id}"
}

type parameter struct {
	Ref      string `json:"$ref"`
	Name, In string
	Required bool
	Schema   *schema
}

type body struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	AllOf, OneOf, AnyOf  []*schema
	Type                 typeName
	Format               string
	Enum                 []json.RawMessage
	Required             []string
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties json.RawMessage
}

// A typeName is a schema's type, less the "null" that OpenAPI 3.1 may list beside it.
type typeName string

func (t *typeName) UnmarshalJSON(data []byte) error {
	var names []string
	if json.Unmarshal(data, &names) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = typeName(strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "null" }), " or "))
	return nil
}

// Parse reads a contract in JSON.
func Parse(data []byte) (*Document, error) {
	var d Document
	if json.Unmarshal(data, &d) != nil || len(d.Paths) == 0 {
		return nil, errors.New("it is not an OpenAPI document in JSON")
	}
	return &d, nil
}

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

// operations are keyed by method and path, without the names of the path's parameters.
func (d *Document) operations() map[string]operation {
	all := map[string]operation{}
	for route, item := range d.Paths {
		for method, op := range map[string]*operation{"GET": item.Get, "POST": item.Post, "PUT": item.Put, "PATCH": item.Patch, "DELETE": item.Delete} {
			if op == nil {
				continue
			}
			whole := *op
			whole.name, whole.Parameters = method+" "+route, slices.Concat(item.Parameters, op.Parameters)
			if op.Security == nil {
				whole.Security = d.Security
			}
			all[pathParameter.ReplaceAllString(whole.name, "{}")] = whole
		}
	}
	return all
}

func (op operation) needsToken() bool {
	return len(op.Security) > 0 && !slices.ContainsFunc(op.Security, func(way map[string][]string) bool { return len(way) == 0 })
}

// inputs returns an operation's query and header parameters as the fields of an object.
func (d *Document) inputs(op operation) *schema {
	all := &schema{Properties: map[string]*schema{}}
	for _, p := range op.Parameters {
		if p.Ref != "" {
			p = d.Components.Parameters[path.Base(p.Ref)]
		}
		if p.In == "path" {
			continue
		}
		if all.Properties[p.Name] = p.Schema; p.Required {
			all.Required = append(all.Required, p.Name)
		}
	}
	return all
}

func (d *Document) request(op operation) *schema {
	return op.RequestBody.schema(d.Components.RequestBodies)
}

// reply returns the schema of an operation's first 2xx answer.
func (d *Document) reply(op operation) *schema {
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if strings.HasPrefix(status, "2") {
			return op.Responses[status].schema(d.Components.Responses)
		}
	}
	return nil
}

func (b body) schema(shared map[string]body) *schema {
	if b.Ref != "" {
		b = shared[path.Base(b.Ref)]
	}
	if len(b.Content) == 0 {
		return nil
	}
	return cmp.Or(b.Content["application/json"].Schema, b.Content[slices.Min(slices.Collect(maps.Keys(b.Content)))].Schema)
}

// resolve follows references, and the lists of one schema that make another nullable. It
// returns the name of the last reference, or else name. A schema that is absent is empty.
func (d *Document) resolve(s *schema, name string) (*schema, string) {
	const maxDepth = 16 // references may form a circle
	for range maxDepth {
		if s == nil {
			break
		}
		choices := slices.DeleteFunc(slices.Concat(s.AllOf, s.OneOf, s.AnyOf), func(c *schema) bool { return c == nil || c.Type == "null" })
		switch {
		case s.Ref != "":
			name = path.Base(s.Ref)
			s = d.Components.Schemas[name]
		case len(choices) == 1:
			s = choices[0]
		default:
			return s, name
		}
	}
	return &schema{}, name
}

// values returns the schema of a map's values, or nil if s is no map.
func (s *schema) values() (of *schema) {
	if json.Unmarshal(s.AdditionalProperties, &of) != nil {
		return nil
	}
	return of
}

func (s *schema) enum() []string {
	var values []string
	for _, raw := range s.Enum {
		var value string
		if json.Unmarshal(raw, &value) == nil && value != "" {
			values = append(values, value)
		}
	}
	return values
}
