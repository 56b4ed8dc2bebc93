package page

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An action is what a button does. It returns a sentence for the person who pressed it.
type action func(*http.Request) (string, error)

func (do action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	notice, err := "", r.ParseForm()
	if err == nil {
		notice, err = do(r)
	}
	if err != nil {
		http.Error(w, strings.TrimPrefix(err.Error(), "bbsigntest: "), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprint(w, notice)
}

func (p *page) actions() map[string]action {
	return map[string]action{
		"/envelopes": func(r *http.Request) (string, error) {
			_, err := p.srv.Seed(bbsigntest.Sample{Title: strings.TrimSpace(r.PostFormValue("title"))})
			return "The sample was sent.", err
		},
		"/envelopes/{id}/send": func(r *http.Request) (string, error) {
			_, err := p.api.SendEnvelope(r.Context(), r.PathValue("id"))
			return "The draft was sent.", err
		},
		"/envelopes/{id}/sign": func(r *http.Request) (string, error) {
			return "Everyone has signed.", p.srv.SignAll(r.PathValue("id"))
		},
		"/envelopes/{id}/cancel": func(r *http.Request) (string, error) {
			return "The envelope was cancelled.", p.api.CancelEnvelope(r.Context(), r.PathValue("id"))
		},
		"/envelopes/{id}/signers/{signer}/view": func(r *http.Request) (string, error) {
			return "The signer has viewed it.", p.srv.View(r.PathValue("id"), r.PathValue("signer"))
		},
		"/envelopes/{id}/signers/{signer}/sign": func(r *http.Request) (string, error) {
			return "The signer has signed.", p.srv.Sign(r.PathValue("id"), r.PathValue("signer"))
		},
		"/subscriptions":           p.subscribe,
		"/subscriptions/{id}/test": p.onSubscription(sendTest),
		"/subscriptions/{id}/rotate": p.onSubscription(func(s *bbsigntest.Subscription) (string, error) {
			s.Rotate()
			return "Rotated. For 24 hours each delivery is signed with both secrets.", nil
		}),
		"/subscriptions/{id}/enable": p.onSubscription(func(s *bbsigntest.Subscription) (string, error) {
			s.Enable()
			return "Enabled. The events that it missed stay unsent.", nil
		}),
		"/subscriptions/{id}/remove": p.onSubscription(func(s *bbsigntest.Subscription) (string, error) {
			s.Remove()
			return "The subscription was removed.", nil
		}),
		"/clock/next-retry": p.skipToRetry,
	}
}

func (p *page) subscribe(r *http.Request) (string, error) {
	var types []events.Type
	for _, name := range r.PostForm["type"] {
		types = append(types, events.Type(name))
	}
	_, err := p.srv.TrySubscribe(strings.TrimSpace(r.PostFormValue("url")), bbsigntest.WithTypes(types...), bbsigntest.WithSecret(p.secret.Value))
	return "Subscribed.", err
}

func (p *page) onSubscription(do func(*bbsigntest.Subscription) (string, error)) action {
	return func(r *http.Request) (string, error) {
		all := p.srv.Subscriptions()
		i := slices.IndexFunc(all, func(s *bbsigntest.Subscription) bool { return s.ID() == r.PathValue("id") })
		if i < 0 {
			return "", errors.New("there is no such subscription")
		}
		return do(all[i])
	}
}

func sendTest(s *bbsigntest.Subscription) (string, error) {
	attempt := s.SendTest()
	if !accepted(attempt) {
		return "", errors.New("the test failed: " + outcome(attempt))
	}
	return "The endpoint answered " + outcome(attempt) + ".", nil
}

func (p *page) skipToRetry(*http.Request) (string, error) {
	next, ok := p.srv.NextRetry()
	if !ok {
		return "", errors.New("no retry is waiting")
	}
	wait := max(next.Sub(p.srv.Now()), 0)
	// The events of one action fail moments apart, and are best retried together.
	p.srv.Advance(wait + time.Second)
	return fmt.Sprintf("Skipped %v ahead.", wait.Round(time.Second)), nil
}
