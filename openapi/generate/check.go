package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// A checker lists what the templates would drop or get wrong. It names what they can
// express and refuses the rest, so a construct that nobody thought of is refused too.
type checker struct{ faults []error }

func (c *checker) require(ok bool, where, rule string) bool {
	if !ok {
		c.faults = append(c.faults, fmt.Errorf("%s: %s", where, rule))
	}
	return ok
}

func check(contract *openapi3.T) error {
	var c checker
	for _, path := range slices.Sorted(maps.Keys(contract.Paths.Map())) {
		for _, op := range contract.Paths.Value(path).Operations() {
			c.require(len(contract.Paths.Value(path).Parameters) == 0, path, "parameters must be on each operation")
			c.operation(op)
		}
	}
	schemas := contract.Components.Schemas
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		c.component(name, schemas[name].Value)
	}
	c.events(schemas["EventType"].Value, schemas["WebhookEventData"].Value)
	return errors.Join(c.faults...)
}

func (c *checker) operation(op *openapi3.Operation) {
	id := op.OperationID
	c.require(op.Security == nil || len(*op.Security) == 0, id, "security must be the contract's, or none")
	for _, p := range op.Parameters {
		c.parameter(id+", parameter "+p.Value.Name, p.Value)
	}
	if op.RequestBody != nil && !slices.Contains(handwritten, id) {
		body := onlyJSON(op.RequestBody.Value.Content)
		c.require(body != nil && isRequest(body.Ref), id, "a body must be JSON only, and refer to a schema whose name ends in Request")
	}
	var shapes []string
	for status, response := range op.Responses.Map() {
		if strings.HasPrefix(status, "2") {
			shapes = append(shapes, c.reply(id+", response "+status, response.Value))
		}
	}
	c.require(len(slices.Compact(shapes)) == 1, id, "it must have 2xx responses, all with the same schema")
}

func (c *checker) parameter(where string, p *openapi3.Parameter) {
	if !c.require(p.Schema != nil && p.Style == "" && p.Explode == nil, where, "it must have a schema and the default style") {
		return
	}
	switch s := p.Schema.Value; p.In {
	case openapi3.ParameterInPath:
		c.require(kindOf(s) == "string uuid" || p.Name == "token" && kindOf(s) == "string", where, "a path parameter must be a UUID, or the signing token")
	case openapi3.ParameterInQuery:
		// The client leaves out a zero value, so that must mean the same as absence.
		c.require(slices.Contains([]string{"string", "string uuid", "string date-time", "integer int32"}, kindOf(s)), where, "a query parameter must be a string, a time or an int32")
		c.require(!p.Required || s.Type.Is("string") && s.Format != "date-time", where, "only a string can be required, since a zero is not sent")
		c.require(s.Default == nil || s.Type.Is("string"), where, "only a string can have a default, since a zero is not sent")
	default:
		c.require(false, where, "a "+p.In+" parameter would not be sent")
	}
}

// reply returns a text that is equal for responses of the same shape.
func (c *checker) reply(where string, r *openapi3.Response) string {
	c.require(len(r.Headers) == 0, where, "its headers would not be returned")
	if len(r.Content) == 0 {
		return ""
	}
	body, shape := onlyJSON(r.Content), ""
	if body != nil && body.Ref == "" && body.Value.Items != nil {
		body, shape = body.Value.Items, "array of "
		c.require(!holdsSecret(body.Value) || body.Value.Extensions["x-go-list"] != nil, where, "its items need x-go-list, or slog would show their secrets")
	}
	if !c.require(body != nil && body.Ref != "" && len(body.Value.Required) > 0 && !isRequest(body.Ref), where,
		"it must be JSON only: a named object that has a required field, or an array of them") {
		return ""
	}
	return shape + body.Ref
}

func onlyJSON(content openapi3.Content) *openapi3.SchemaRef {
	if media := content["application/json"]; media != nil && len(content) == 1 {
		return media.Schema
	}
	return nil
}

// isRequest tells the schemas that we send from those that we decode, as the templates do.
func isRequest(name string) bool {
	return strings.HasSuffix(name, "Request") || strings.HasSuffix(name, "Spec") || strings.HasSuffix(name, "Dto")
}

// kindOf returns a schema's type and format, or "composed".
func kindOf(s *openapi3.Schema) string {
	if len(s.OneOf)+len(s.AnyOf)+len(s.AllOf) > 0 || s.Not != nil {
		return "composed"
	}
	return strings.TrimSpace(strings.Join(s.Type.Slice(), "|") + " " + s.Format)
}

// events holds the table in x-events to the enum beside it and to the parts that exist.
func (c *checker) events(eventType, data *openapi3.Schema) {
	var rows []struct {
		Type, Name, Description string
		Required, Optional      []string
	}
	table, err := json.Marshal(eventType.Extensions["x-events"])
	strict := json.NewDecoder(bytes.NewReader(table))
	strict.DisallowUnknownFields()
	if err := cmp.Or(err, strict.Decode(&rows)); !c.require(err == nil, "x-events", fmt.Sprint(err)) {
		return
	}
	listed := map[any]bool{}
	for _, row := range rows {
		where := "x-events, " + row.Type
		c.require(slices.Contains(eventType.Enum, any(row.Type)) && !listed[row.Type], where, "it must be in EventType's enum, and have one row")
		listed[row.Type] = true
		c.require(row.Name != "" && row.Description != "", where, "it needs a name and a description")
		c.require(slices.Contains(row.Required, "envelope"), where, "it must require the envelope")
		for _, part := range slices.Concat(row.Required, row.Optional) {
			if p := data.Properties[part]; c.require(p != nil, where, part+" is not in WebhookEventData") && slices.Contains(row.Required, part) {
				object := len(p.Value.Properties) > 0 || len(p.Value.AllOf) == 1 && len(p.Value.AllOf[0].Value.Properties) > 0
				c.require(object, where, "a required part must be an object, and "+part+" is not")
			}
		}
	}
	for _, value := range eventType.Enum {
		c.require(listed[value], fmt.Sprint("EventType, ", value), "it has no row in x-events")
	}
}
