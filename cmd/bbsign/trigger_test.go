package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestTriggerJudgesARightReceiver(t *testing.T) {
	s := newShell(t)
	signatures := make(chan string, 32)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, err := webhooks.Parse(r.Header.Get(webhooks.SignatureHeader), body, webhookSecret)
		signatures <- r.Header.Get(webhooks.SignatureHeader)
		w.WriteHeader(webhooks.StatusCode(err))
	}))
	defer receiver.Close()

	s.ok("trigger", "signer.signed", "--to", receiver.URL, "--rotating")
	assert.Equal(t, 2, strings.Count(<-signatures, "v1="))
	for _, eventType := range events.Types() {
		assert.Regexp(t, string(eventType)+" .* 200 OK", s.ok("trigger", strings.ToUpper(string(eventType)), "--to", receiver.URL))
	}
	assert.Contains(t, s.ok("trigger", "envelope.sent", "--to", receiver.URL, "--stale"), "401")
	assert.Contains(t, s.ok("trigger", "envelope.sent", "--to", receiver.URL, "--wrong-secret"), "401")
	twice := decode[[]struct{ EventID string }](t, s.ok("trigger", "envelope.sent", "--to", receiver.URL, "--twice", "--json"))
	assert.NotEmpty(t, twice[0].EventID)
	assert.Equal(t, twice[0], twice[1])
}

func TestTriggerJudgesAWrongReceiver(t *testing.T) {
	s := newShell(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/trusting", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, hostile) })
	mux.Handle("/moved", http.RedirectHandler("/trusting", http.StatusTemporaryRedirect))
	receiver := httptest.NewServer(mux)
	defer receiver.Close()

	assert.Regexp(t, `(?s)Lease\\u001b.*must refuse`, s.fails("trigger", "envelope.sent", "--to", receiver.URL+"/trusting", "--stale"))
	assert.Contains(t, s.fails("trigger", "envelope.sent", "--to", receiver.URL+"/moved"), "redirects")
	assert.Contains(t, s.fails("trigger", "envelope.sent", "--to", receiver.URL+"/other", "--stale"), "check --to")
	assert.Contains(t, s.fails("trigger", "envelope.sent", "--to", "localhost:8080"), "whole URL")
	assert.Contains(t, s.fails("trigger", "envelope.signed", "--to", receiver.URL), "use one of")
}
