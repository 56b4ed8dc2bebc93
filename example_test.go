package bbsign_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A receiver learns that a contract is signed, and asks for its documents. The emulator
// stands in for bb-sign.
func Example() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	c := srv.Client()

	const secret = "the webhook's secret"
	h, err := webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
			docs, err := c.ListEnvelopeDocuments(ctx, e.Envelope.ID)
			for _, doc := range docs {
				fmt.Println(e.Envelope.Title, "is signed:", doc.Filename)
			}
			return err
		},
	})
	if err != nil {
		panic(err)
	}
	receiver := httptest.NewServer(h)
	defer receiver.Close()
	srv.Subscribe(receiver.URL, bbsigntest.WithSecret(secret))

	id, err := srv.Seed(bbsigntest.Sample{Title: "Lease"})
	if err == nil {
		err = srv.SignAll(id)
	}
	if err != nil {
		panic(err)
	}
	srv.Settle()
	// Output: Lease is signed: contract.pdf
}
