package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// A request is one call of an operation. The generated methods fill it in.
type request struct {
	op       string
	method   string
	path     string
	public   bool // send no token
	writes   bool // repeating it would have an effect
	harmless bool // but none that matters, so it is repeated all the same

	accept string   // JSON if empty
	query  []string // encoded name=value pairs
	json   []byte
	upload *upload
	hidden secrets
	reply  *bytes.Buffer // the body of the 2xx answer
	status int           // of the 2xx answer
	err    error         // the first fault in the arguments
}

func (r *request) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %w", ErrInvalidArgument, fmt.Errorf(format, args...))
	}
}

// checkID does not quote a bad id, which could be a token in the wrong place.
func (r *request) checkID(name, id string) {
	switch {
	case isUUID(id):
	case isUUID(strings.TrimSpace(id)):
		r.refuse("%s is not a UUID: it has white space around it", name)
	case id == "":
		r.refuse("%s is not a UUID: it is empty", name)
	default:
		r.refuse("%s is not a UUID", name)
	}
}

func isUUID(id string) bool {
	return len(id) == len("00000000-0000-0000-0000-000000000000") && uuid.Validate(id) == nil
}

func (r *request) pathID(name, id string) {
	r.checkID(name, id)
	r.path = strings.Replace(r.path, "{"+name+"}", id, 1)
}

func (r *request) pathToken(token string) {
	token = strings.TrimSpace(token)
	if strings.Trim(token, ".") == "" { // dots would be path segments
		r.refuse("the signing token is empty")
	}
	r.hidden = append(r.hidden, token)
	r.path = strings.Replace(r.path, "{token}", url.PathEscape(token), 1)
}

// setQuery leaves out a zero value.
func setQuery[T ~string | int32 | *time.Time](r *request, name string, value T) {
	var zero T
	if value == zero {
		return
	}
	text := fmt.Sprint(value)
	if at, ok := any(value).(*time.Time); ok {
		text = at.Format(time.RFC3339Nano)
	}
	r.query = append(r.query, name+"="+url.QueryEscape(text))
}

func (r *request) setJSON(body interface{ checkIDs(*request) }) {
	body.checkIDs(r)
	var err error
	if r.json, err = json.Marshal(body); err != nil {
		r.refuse("%w", err)
	}
	r.checkText("the request", reflect.ValueOf(body))
}

// checkText refuses text that is not UTF-8, which encoding/json would silently alter:
// a signer's name in Latin-1 would reach the contract with a hole in it.
func (r *request) checkText(field string, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			r.refuse("%s is not UTF-8 text", field)
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			r.checkText(f.Name, value)
		}
	case reflect.Slice, reflect.Map:
		for key, value := range v.Seq2() {
			r.checkText(field, key)
			r.checkText(field, value)
		}
	}
}

// build returns the HTTP request of one attempt, less its token and any upload.
func (r *request) build(ctx context.Context, baseURL string) (*http.Request, error) {
	var body io.Reader
	switch {
	case r.json != nil:
		body = bytes.NewReader(r.json)
	case r.writes && r.method == http.MethodGet:
		// net/http silently resends a GET whose connection broke, unless it has a
		// body that cannot be rewound. HTTP/1.1 does not send an empty one.
		body = io.MultiReader()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, baseURL+r.path, body)
	if err != nil {
		return nil, r.hidden.hideIn(err)
	}
	req.URL.RawQuery = strings.Join(r.query, "&")
	req.Header.Set("Accept", cmp.Or(r.accept, "application/json"))
	req.Header.Set("User-Agent", userAgent)
	if r.json != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, nil
}

const userAgent = "bb-sign-go"
