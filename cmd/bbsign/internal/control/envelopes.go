package control

import (
	"errors"
	"net/http"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

type summary struct {
	ID     string                `json:"id"`
	Status events.EnvelopeStatus `json:"status"`
}

func (c routes) summarize(id string) (s summary, err error) {
	err = withEnvelope(c.srv, id, func(e *client.Envelope) error {
		s = summary{e.ID, e.Status}
		return nil
	})
	return s, err
}

func (c routes) seed(sample bbsigntest.Sample) (summary, error) {
	id, err := c.srv.Seed(sample)
	if err != nil {
		return summary{}, err
	}
	return c.summarize(id)
}

// withEnvelope runs do on an envelope. It refuses an unknown one with 404, and what do refuses with 409.
func withEnvelope(srv *bbsigntest.Server, id string, do func(*client.Envelope) error) error {
	e, err := srv.Envelope(strings.TrimSpace(id))
	if err != nil {
		return refusal{err, http.StatusNotFound}
	}
	if err := do(e); err != nil {
		return refusal{err, http.StatusConflict}
	}
	return nil
}

// A move is what one signer does to an envelope or, with no signer, what all of them do.
type move func(e *client.Envelope, signer string) error

func (c routes) play(do move) func(*http.Request) (summary, error) {
	return func(r *http.Request) (summary, error) {
		// An address has no spaces, so one here is the + of ana+test@example.com, left unescaped.
		signer := strings.ReplaceAll(strings.TrimSpace(r.URL.Query().Get("signer")), " ", "+")
		if signer == "" && r.URL.Query().Has("signer") {
			return summary{}, errors.New("signer is empty: give an e-mail address, or leave it out to mean everyone")
		}
		if err := withEnvelope(c.srv, r.PathValue("id"), func(e *client.Envelope) error { return do(e, signer) }); err != nil {
			return summary{}, err
		}
		return c.summarize(r.PathValue("id"))
	}
}

// whole makes a move of a method that concerns no one signer.
func whole(method func(envelopeID string) error) move {
	return func(e *client.Envelope, _ string) error { return method(e.ID) }
}

func (c routes) sign(e *client.Envelope, signer string) error {
	if signer == "" {
		return c.srv.SignAll(e.ID)
	}
	return c.srv.Sign(e.ID, signer)
}

func (c routes) view(e *client.Envelope, signer string) error {
	if signer != "" {
		return c.srv.View(e.ID, signer)
	}
	err := errors.New("no signer is waiting to sign")
	for _, s := range e.Signers {
		if s.Status == events.SignerStatusNotified || s.Status == events.SignerStatusViewed {
			if err = c.srv.View(e.ID, s.ID); err != nil {
				break
			}
		}
	}
	return err
}

type mail struct {
	Email    string `json:"email"`
	Token    string `json:"token"`
	Code     string `json:"code"`
	SealHash string `json:"sealHash"`
}

func (c routes) mail(r *http.Request) ([]mail, error) {
	all := []mail{}
	err := withEnvelope(c.srv, r.PathValue("id"), func(e *client.Envelope) error {
		for _, s := range e.Signers {
			sent, err := c.srv.Mail(e.ID, s.ID)
			if err != nil {
				return err
			}
			all = append(all, mail{s.Email, sent.Token, sent.Code, sent.SealHash})
		}
		return nil
	})
	return all, err
}
