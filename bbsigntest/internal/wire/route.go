// Package wire is bb-sign's HTTP contract from the server's side: models that send
// explicit nulls, and a route for each operation. Both are generated.
package wire

import (
	"bytes"
	"encoding/json"
	"net/http"
)

// A Route connects a request pattern to a method of [Operations].
type Route struct {
	Operation string
	Pattern   string // for an [http.ServeMux]
	Public    bool   // whether it works without a bearer token
	bind      func(*input) Call
}

// A Call runs an operation on arguments that have been read already, so it does no I/O.
type Call func(Operations) (Reply, error)

// Bind reads the operation's arguments from r. The error is a [*Refusal].
func (route Route) Bind(r *http.Request) (Call, error) {
	in := &input{Request: r}
	call := route.bind(in)
	return call, in.err
}

// A Reply is an answer with a JSON body, or none.
type Reply struct {
	Status int
	Body   []byte
}

// Send writes the reply.
func (r Reply) Send(w http.ResponseWriter) {
	if r.Body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // a caller that hung up needs no answer
}

// Encode returns a model as JSON. A nil slice is null, so a required array must not be nil.
func Encode[T any](model T) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(model); err != nil {
		panic("bbsigntest: " + err.Error())
	}
	return bytes.TrimSuffix(body.Bytes(), []byte("\n"))
}

func jsonReply[T any](status int, model T) Reply {
	return Reply{status, Encode(model)}
}

func (r RestoreResult) status() int {
	if len(r.Restores) > 0 {
		return http.StatusAccepted
	}
	return http.StatusOK
}
