package jsonx

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Tolerant makes JSON v2 accept what encoding/json accepts.
var Tolerant = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsonv1.ParseTimeWithLooseRFC3339(true),
)

// Unmarshal decodes data into out. A failure is an [*Error].
func Unmarshal[T any](data []byte, out *T) error {
	err := json.Unmarshal(data, out, Tolerant)
	if err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return &Error{Field: strings.Join(slices.Collect(wrong.JSONPointer.Tokens()), "."), Problem: "is not " + describe(wrong.GoType)}
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &Error{Problem: fmt.Sprintf("is not valid JSON at byte %d", broken.ByteOffset)}
	}
	return &Error{Problem: "is not valid JSON"}
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of the expected type"
	case t == reflect.TypeFor[time.Time]():
		return "an RFC 3339 time"
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "an object"
	case t.Kind() == reflect.Slice:
		return "an array"
	}
	return "a valid " + t.Kind().String()
}
