package control

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// This file refuses whatever a route does not take. A test that misspelt a name would
// otherwise pass, without testing what it means to.

// maxBodyBytes fits a sample with a file of 50 MB in base64.
const maxBodyBytes = 80 << 20

// withBody returns a route that takes a JSON body, which may be empty, and no parameters.
func withBody[In, Out any](do func(In) (Out, error)) http.Handler {
	return answer(func(r *http.Request) (out Out, err error) {
		in, err := read[In](r)
		if err := cmp.Or(checkQuery(r, nil), err); err != nil {
			return out, err
		}
		return do(in)
	})
}

// withQuery returns a route that takes the named parameters, and no body but {}.
func withQuery[Out any](do func(*http.Request) (Out, error), names ...string) http.Handler {
	return answer(func(r *http.Request) (out Out, err error) {
		if _, err := read[struct{}](r); err != nil {
			return out, fmt.Errorf("this route takes no body, and %s", describeQuery(names))
		}
		if err := checkQuery(r, names); err != nil {
			return out, err
		}
		return do(r)
	})
}

func checkQuery(r *http.Request, names []string) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return fmt.Errorf("the query is malformed: %w", err)
	}
	for name, values := range query {
		if !slices.Contains(names, name) {
			return fmt.Errorf("parameter %q is unknown: this route takes %s", name, describeQuery(names))
		}
		if len(values) > 1 {
			return fmt.Errorf("parameter %q is given more than once", name)
		}
	}
	return nil
}

func describeQuery(names []string) string {
	if len(names) == 0 {
		return "no parameters"
	}
	return "only ?" + strings.Join(names, "=&") + "="
}

func read[T any](r *http.Request) (value T, err error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	if err != nil {
		return value, fmt.Errorf("the body is cut short or over 80 MiB: %w", err)
	}
	if !utf8.Valid(body) {
		return value, errors.New("the body is not UTF-8 text")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) {
		return value, withoutGoTypes(err)
	}
	if decoder.More() {
		return value, errors.New("the body has more than one JSON value")
	}
	return value, nil
}

var jsonKinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.String: "text in quotes", reflect.Slice: "an array", reflect.Struct: "an object", reflect.Map: "an object",
}

func withoutGoTypes(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s must be %s, not %s", cmp.Or(wrong.Field, "the body"),
			cmp.Or(jsonKinds[wrong.Type.Kind()], "a whole number within its range"), wrong.Value)
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not a time such as 2040-01-31T00:00:00Z", wrong.Value)
	}
	return fmt.Errorf("the body is not the JSON that this route takes: %w", err)
}
