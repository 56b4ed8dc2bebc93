package control

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Statuses are those that a delivery can have.
var Statuses = []bbsigntest.DeliveryStatus{bbsigntest.Pending, bbsigntest.Delivered, bbsigntest.Retrying, bbsigntest.Abandoned, bbsigntest.NotSent}

// Types returns those that a delivery can have.
func Types() []events.Type { return append(events.Types(), bbsigntest.TypeTest, bbsigntest.TypeProbe) }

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

func (c routes) deliveries(r *http.Request) ([]delivery, error) {
	query := r.URL.Query()
	status, badStatus := optional("status", query.Get("status"), Statuses)
	eventType, badType := optional("type", query.Get("type"), Types())
	if err := cmp.Or(badStatus, badType); err != nil {
		return nil, err
	}
	var envelope summary
	if typed := query.Get("envelope"); typed != "" {
		var err error
		if envelope, err = c.summarize(typed); err != nil {
			return nil, err
		}
	}
	found := []delivery{}
	for _, s := range c.srv.Subscriptions() {
		for _, d := range s.Deliveries() {
			if (envelope.ID == "" || envelope.ID == d.EnvelopeID) && (status == "" || status == d.Status) && (eventType == "" || eventType == d.Type) {
				found = append(found, describe(d, s))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b delivery) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return found, nil
}

// optional is [oneOf] for a filter, which may be empty.
func optional[T ~string](field, typed string, choices []T) (T, error) {
	if typed == "" {
		return "", nil
	}
	return oneOf(field, typed, choices)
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
