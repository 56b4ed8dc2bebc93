package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An action is what a button does.
type action func(*http.Request) (result, error)

type result struct {
	// Notice is a sentence for the person who pressed the button.
	Notice string `json:"notice"`
	// Show is the id of a new row, which the page keeps in view.
	Show string `json:"show,omitzero"`
}

func (do action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	done, err := result{}, r.ParseForm()
	if err == nil {
		done, err = do(r)
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusUnprocessableEntity)
		done = result{Notice: control.Words(err)}
	}
	_ = json.NewEncoder(w).Encode(done) // the browser has gone
}

func (p *page) actions() map[string]action {
	return map[string]action{
		"/envelopes":                                    p.seed,
		"/envelopes/{id}/send":                          p.onEnvelope(p.srv.Send, "The draft was sent."),
		"/envelopes/{id}/sign":                          p.onEnvelope(p.srv.SignAll, "Everyone has signed."),
		"/envelopes/{id}/cancel":                        p.onEnvelope(p.srv.Cancel, "The envelope was cancelled."),
		"/envelopes/{id}/expire":                        p.onEnvelope(p.srv.Expire, "The envelope has expired."),
		"/envelopes/{id}/signers/{signer}/view":         p.onSigner(p.srv.View, "The signer has viewed it."),
		"/envelopes/{id}/signers/{signer}/sign":         p.onSigner(p.srv.Sign, "The signer has signed."),
		"/subscriptions":                                p.subscribe,
		"/subscriptions/{id}/test":                      p.onSubscription(sendTest),
		"/subscriptions/{id}/rotate":                    p.onSubscription(rotate),
		"/subscriptions/{id}/enable":                    p.onSubscription(enable),
		"/subscriptions/{id}/remove":                    p.onSubscription(remove),
		"/subscriptions/{id}/deliveries/{event}/resend": p.onSubscription(resend),
		"/clock/next-retry":                             p.movingTime(p.skip),
		"/clock/advance":                                p.movingTime(p.advance),
		"/faults":                                       p.fault,
	}
}

func (p *page) seed(r *http.Request) (result, error) {
	sample := bbsigntest.Sample{
		Title: strings.TrimSpace(r.FormValue("title")),
		Draft: r.Form.Has("draft"), Sequential: r.Form.Has("sequential"), OTP: r.Form.Has("otp"),
	}
	if typed := strings.TrimSpace(r.FormValue("expires")); typed != "" {
		d, err := control.ParseDuration(typed)
		if err != nil {
			return result{}, err
		}
		if d < time.Second {
			return result{}, errors.New("a sample must last a second at least: create one, and then press Expire")
		}
		sample.ExpiresAt = p.srv.Now().Add(d)
	}
	id, err := p.srv.Seed(sample)
	return result{Notice: "The sample was created.", Show: "envelope-" + id}, err
}

func (p *page) onEnvelope(do func(envelopeID string) error, notice string) action {
	return p.onSigner(func(id, _ string) error { return do(id) }, notice)
}

func (p *page) onSigner(do func(envelopeID, signer string) error, notice string) action {
	return func(r *http.Request) (result, error) {
		e, err := p.srv.Envelope(r.PathValue("id"))
		switch {
		case err != nil:
			return result{}, errors.New("that envelope is gone, as after a reset or a restart")
		case e.Status.Final():
			return result{}, fmt.Errorf("nothing was done: the envelope is already %s", words(string(e.Status)))
		}
		if err = do(e.ID, r.PathValue("signer")); err != nil && p.overdue(e) {
			err = errors.New("nothing was done: the envelope is past its expiry")
		}
		return result{Notice: notice}, err
	}
}

func (p *page) subscribe(r *http.Request) (result, error) {
	asked := control.Subscription{URL: r.FormValue("url"), Types: []events.Type{}, Duplicates: r.Form.Has("duplicates"), Reordering: r.Form.Has("reordering")}
	for _, name := range r.Form["type"] {
		asked.Types = append(asked.Types, events.Type(name))
	}
	notice := "Subscribed. Give your receiver the secret on its card."
	if r.Form.Has("shared") {
		asked.Secret, notice = p.settings.Secret, "Subscribed, with the secret of the emulator's settings."
	}
	_, err := asked.Add(p.srv)
	return result{Notice: notice}, err
}

func (p *page) onSubscription(do func(*bbsigntest.Subscription, *http.Request) (string, error)) action {
	return func(r *http.Request) (result, error) {
		s := p.subscription(r.PathValue("id"))
		if s == nil {
			return result{}, errors.New("that subscription has been removed")
		}
		notice, err := do(s, r)
		return result{Notice: notice}, err
	}
}

func rotate(s *bbsigntest.Subscription, _ *http.Request) (string, error) {
	notice := "Rotated. For 24 hours the previous secret signs too."
	if !s.State().OldSecretEnds.IsZero() {
		notice += " The oldest one has stopped signing."
	}
	s.Rotate()
	return notice, nil
}

func enable(s *bbsigntest.Subscription, _ *http.Request) (string, error) {
	s.Enable()
	return "Enabled. The events that it missed stay unsent.", nil
}

func remove(s *bbsigntest.Subscription, _ *http.Request) (string, error) {
	s.Remove()
	return "The subscription was removed.", nil
}

func sendTest(s *bbsigntest.Subscription, _ *http.Request) (string, error) {
	return report(s.SendTest())
}

func resend(s *bbsigntest.Subscription, r *http.Request) (string, error) {
	attempt, err := s.Resend(r.PathValue("event"))
	if err != nil {
		return "", err
	}
	return report(attempt)
}

func report(a bbsigntest.Attempt) (string, error) {
	switch {
	case a.Err != nil:
		return "", fmt.Errorf("the receiver did not answer. Is it running? (%w)", a.Err)
	case a.StatusCode == http.StatusUnauthorized:
		return "", fmt.Errorf("the receiver answered %s: check that it has this subscription's secret", outcome(a))
	case !accepted(a):
		return "", fmt.Errorf("the receiver answered %s, and only 2xx counts as delivered", outcome(a))
	}
	return "The receiver answered " + outcome(a) + ".", nil
}

// movingTime lets the page say what do is waiting for.
func (p *page) movingTime(do action) action {
	return func(r *http.Request) (result, error) {
		p.moving.Add(1)
		defer p.moving.Add(-1)
		return do(r)
	}
}

func (p *page) skip(*http.Request) (result, error) {
	next := p.upcoming()
	if next == nil {
		return result{}, errors.New("no retry is waiting")
	}
	// The events of one action fail moments apart, and are best retried together.
	p.srv.Advance(next.In + time.Second)
	return result{Notice: fmt.Sprintf("Skipped %s ahead, to the next %s.", span(next.In), next.Kind)}, nil
}

func (p *page) advance(r *http.Request) (result, error) {
	d, err := control.Advance(p.srv, r.FormValue("by"))
	return result{Notice: "The time has moved on by " + span(d) + "."}, err
}

func (p *page) fault(r *http.Request) (result, error) {
	status, _ := strconv.Atoi(r.FormValue("status")) // the fault that needs one refuses zero
	effect, err := control.Fault{
		Name: r.FormValue("fault"), Envelope: r.FormValue("envelope"), Operation: r.FormValue("operation"),
		By: r.FormValue("by"), Status: status, Code: client.ErrorCode(r.FormValue("code")),
	}.Cause(p.srv)
	return result{Notice: effect}, err
}
