// Package control steers the emulator from outside Go. It has the routes under
// /_emulator/, and what the page shares with them.
package control

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// Prefix starts the path of every route.
const Prefix = "/_emulator/"

type routes struct {
	srv *bbsigntest.Server
}

// New returns the control routes of srv. After a reset, it subscribes the standing endpoints again.
func New(srv *bbsigntest.Server, standing []Subscription) http.Handler {
	c := routes{srv}
	mux := http.NewServeMux()
	mux.Handle("GET "+Prefix+"health", withQuery(c.now))
	mux.Handle("POST "+Prefix+"envelopes", withBody(c.seed))
	mux.Handle("POST "+Prefix+"envelopes/{id}/sign", withQuery(c.play(c.sign), "signer"))
	mux.Handle("POST "+Prefix+"envelopes/{id}/view", withQuery(c.play(c.view), "signer"))
	mux.Handle("POST "+Prefix+"envelopes/{id}/expire", withQuery(c.play(whole(srv.Expire))))
	mux.Handle("POST "+Prefix+"envelopes/{id}/send", withQuery(c.play(whole(srv.Send))))
	mux.Handle("POST "+Prefix+"envelopes/{id}/cancel", withQuery(c.play(whole(srv.Cancel))))
	mux.Handle("GET "+Prefix+"envelopes/{id}/mail", withQuery(c.mail))
	mux.Handle("POST "+Prefix+"advance", withQuery(c.advance, "by"))
	mux.Handle("GET "+Prefix+"deliveries", withQuery(c.deliveries, "envelope", "status", "type"))
	mux.Handle("POST "+Prefix+"subscriptions", withBody(c.subscribe))
	mux.Handle("POST "+Prefix+"faults", withBody(c.fault))
	mux.Handle("POST "+Prefix+"reset", withQuery(func(r *http.Request) (clock, error) {
		srv.Reset()
		if err := AddAll(srv, standing); err != nil {
			return clock{}, err
		}
		return c.now(r)
	}))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, refusal{fmt.Errorf("there is no control route %s %s: check the method and the path", r.Method, r.URL.Path), http.StatusNotFound})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fromAnotherOrigin(r) {
			refuse(w, refusal{errors.New("the control routes take no requests from pages of other origins"), http.StatusForbidden})
			return
		}
		mux.ServeHTTP(w, r)
	})
}

type clock struct {
	Now time.Time `json:"now"`
}

func (c routes) now(*http.Request) (clock, error) { return clock{c.srv.Now()}, nil }

func (c routes) advance(r *http.Request) (clock, error) {
	if _, err := Advance(c.srv, r.URL.Query().Get("by")); err != nil {
		return clock{}, fmt.Errorf("?by=: %w", err)
	}
	return c.now(r)
}

func (c routes) subscribe(asked Subscription) (map[string]string, error) {
	added, err := asked.Add(c.srv)
	if err != nil {
		return nil, err
	}
	return map[string]string{"id": added.ID(), "secret": added.Secret()}, nil
}

func (c routes) fault(fault Fault) (map[string]string, error) {
	effect, err := fault.Cause(c.srv)
	return map[string]string{"effect": effect}, err
}
