package control

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
)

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
