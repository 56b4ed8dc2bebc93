package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

func (c *checker) component(name string, s *openapi3.Schema) {
	if kindOf(s) == "string" && len(s.Enum) > 0 {
		c.enum(name, s)
		return
	}
	closed := s.AdditionalProperties.Schema == nil && s.AdditionalProperties.Has == nil
	c.require(kindOf(s) == "object" && len(s.Properties) > 0 && closed, name, "a schema must be a string enum, or an object of named fields only")
	c.require(len(s.Properties) <= jsonx.MaxFields, name, "it has too many fields")
	for _, field := range s.Required {
		c.require(s.Properties[field] != nil, name, "it requires "+field+", which is not among its fields")
	}
	for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
		where, p := name+"."+field, s.Properties[field]
		c.value(where, p, owner{isRequest(name), packageOf(s)})
		c.field(where, p, slices.Contains(s.Required, field), isRequest(name))
		c.secrets(where, p.Value, packageOf(s) == "client" && !isRequest(name))
	}
}

var notInNames = strings.NewReplacer("_", "", ".", "", "-", "")

// enum keeps a constant from taking its neighbour's value, since names go by position.
func (c *checker) enum(name string, s *openapi3.Schema) {
	names, _ := s.Extensions["x-enum-varnames"].([]any)
	c.require(names == nil || slices.EqualFunc(names, s.Enum, func(name, value any) bool {
		return strings.EqualFold(fmt.Sprint(name), notInNames.Replace(fmt.Sprint(value)))
	}), name, "x-enum-varnames must spell the enum's values, in their order")
}

func (c *checker) field(where string, p *openapi3.SchemaRef, required, request bool) {
	s := p.Value
	c.require(!required || !s.Nullable, where, "a required field cannot be nullable")
	c.require(required || p.Ref == "" || len(s.Properties) == 0, where, "an optional object must be written as allOf, to become a pointer")

	_, isText := s.Default.(string)
	c.require(s.Default == nil || isText && s.Format == "", where, "only plain text can have a default")

	pointer := s.Extensions["x-go-type-skip-optional-pointer"] == false
	zeroCounts := s.Type.Is("boolean") || s.Min != nil && *s.Min <= 0
	c.require(request || !pointer, where, "only a request's field can ask for a pointer")
	c.require(!request || required || pointer || !zeroCounts, where,
		"an optional boolean, or number that can be 0, needs x-go-type-skip-optional-pointer: false, or its zero would not be sent")
}

var secretName = regexp.MustCompile(`(Url|[tT]oken)s?$`)

func (c *checker) secrets(where string, s *openapi3.Schema, inReply bool) {
	_, marked := s.Extensions["x-secret"]
	c.require(marked || !inReply || !secretName.MatchString(where), where, "a link or a token must say x-secret: true or false")
	if isSecret(s) {
		c.require(inReply && (kindOf(s) == "string" || kindOf(s) == "object"), where, "only a reply's text, or map of text, can be secret")
		return
	}
	listOfHolders := s.Items != nil && slices.ContainsFunc(slices.Collect(maps.Values(s.Items.Value.Properties)), func(p *openapi3.SchemaRef) bool { return isSecret(p.Value) })
	c.require(listOfHolders || !holdsSecret(s), where, "a secret is hidden only in a reply's own fields, and those of its arrays' items")
}

func isSecret(s *openapi3.Schema) bool { return s.Extensions["x-secret"] == true }

func holdsSecret(s *openapi3.Schema) bool {
	parts := slices.AppendSeq(append(openapi3.SchemaRefs{s.Items}, s.AllOf...), maps.Values(s.Properties))
	return isSecret(s) || slices.ContainsFunc(parts, func(p *openapi3.SchemaRef) bool { return p != nil && holdsSecret(p.Value) })
}

// An owner is the schema that a value belongs to.
type owner struct {
	request bool
	pkg     string
}

func packageOf(s *openapi3.Schema) string {
	pkg, _ := s.Extensions["x-go-package"].(string)
	return cmp.Or(pkg, "client")
}

var scalars = []string{"string", "string uuid", "string date-time", "integer int32", "integer int64", "number double", "boolean"}

func (c *checker) value(where string, ref *openapi3.SchemaRef, in owner) {
	switch s := ref.Value; {
	case ref.Ref != "":
		c.require(len(s.Enum) > 0 || isRequest(ref.Ref) == in.request, where, "requests (named …Request, …Spec or …Dto) and replies cannot share an object")
		c.require(packageOf(s) == in.pkg || packageOf(s) == "shared" && len(s.Enum) > 0, where, "the schema that it refers to needs x-go-package: "+in.pkg)
	case len(s.AllOf) == 1 && s.AllOf[0].Ref != "" && len(s.Properties)+len(s.OneOf)+len(s.AnyOf) == 0:
		c.value(where, s.AllOf[0], in)
	case kindOf(s) == "array":
		if c.require(s.Items.Ref != "" || slices.Contains(scalars, kindOf(s.Items.Value)), where, "items must be scalars or refer to a schema") {
			c.value(where, s.Items, in)
		}
	case kindOf(s) == "object":
		values := s.AdditionalProperties.Schema
		c.require(len(s.Properties) == 0 && values != nil && values.Ref == "" && kindOf(values.Value) == "string", where, "an inline object must be a map of strings")
	default:
		c.require(slices.Contains(scalars, kindOf(s)) && len(s.Enum) == 0, where, "it must refer to a schema, or be one of: "+strings.Join(scalars, ", "))
	}
}
