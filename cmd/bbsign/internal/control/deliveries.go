package control

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Statuses are those that a delivery can have.
var Statuses = []bbsigntest.DeliveryStatus{bbsigntest.Pending, bbsigntest.Delivered, bbsigntest.Retrying, bbsigntest.Abandoned, bbsigntest.NotSent}

type delivery struct {
	ID           string                    `json:"id"`
	Type         events.Type               `json:"type"`
	Envelope     string                    `json:"envelope"`
	Subscription string                    `json:"subscription"`
	CreatedAt    time.Time                 `json:"createdAt"`
	Status       bbsigntest.DeliveryStatus `json:"status"`
	Body         string                    `json:"body"`
	Attempts     []attempt                 `json:"attempts"`
}

type attempt struct {
	At        time.Time `json:"at"`
	Status    int       `json:"status"`
	Signature string    `json:"signature"`
	Answer    string    `json:"answer"`
	Error     string    `json:"error,omitzero"`
}

func (c routes) deliveries(r *http.Request) (found []delivery, err error) {
	envelope, status := strings.TrimSpace(r.URL.Query().Get("envelope")), bbsigntest.DeliveryStatus("")
	if typed := r.URL.Query().Get("status"); typed != "" {
		if status, err = oneOf("status", typed, Statuses); err != nil {
			return nil, err
		}
	}
	found = []delivery{}
	for _, s := range c.srv.Subscriptions() {
		for _, d := range s.Deliveries() {
			if (envelope == "" || strings.EqualFold(envelope, d.EnvelopeID)) && (status == "" || status == d.Status) {
				found = append(found, describe(d, s))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b delivery) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return found, nil
}

func describe(d bbsigntest.Delivery, to *bbsigntest.Subscription) delivery {
	attempts := make([]attempt, len(d.Attempts))
	for i, a := range d.Attempts {
		attempts[i] = attempt{At: a.At, Status: a.StatusCode, Signature: a.Header.Get(webhooks.SignatureHeader), Answer: a.AnswerBody}
		if a.Err != nil {
			attempts[i].Error = a.Err.Error()
		}
	}
	return delivery{d.EventID, d.Type, d.EnvelopeID, to.ID(), d.CreatedAt, d.Status, d.Body, attempts}
}
