package control

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"
)

// maxBodyBytes fits a sample with a file of 50 MB in base64.
const maxBodyBytes = 80 << 20

// A refusal is an error whose status is not 400.
type refusal struct {
	error
	status int
}

// Words returns an error of the emulator as someone who writes no Go should read it.
func Words(err error) string { return strings.TrimPrefix(err.Error(), "bbsigntest: ") }

// answer returns a handler that sends what do returns, as JSON.
func answer[T any](do func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := do(r)
		if err != nil {
			refuse(w, err)
			return
		}
		send(w, http.StatusOK, result)
	}
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	}
	send(w, status, map[string]string{"error": Words(err)})
}

func send[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // a caller that hung up needs no answer
}

// read decodes r's body, which may be empty. An unknown field is refused, because a
// test that misspelt one would otherwise pass without testing what it means to.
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
		return value, fmt.Errorf("the body is not the JSON that this route takes: %w", err)
	}
	if decoder.More() {
		return value, errors.New("the body has more than one JSON value")
	}
	return value, nil
}
