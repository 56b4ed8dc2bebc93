package bbsign_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A receiver learns that a contract is signed, and saves its documents. The emulator
// stands in for bb-sign.
func Example() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	c := srv.Client()
	dir, err := os.MkdirTemp("", "signed")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	const secret = "the webhook's secret"
	h, err := webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
			docs, err := c.SignedDocuments(ctx, e)
			if err != nil {
				return err
			}
			for _, doc := range docs {
				path, err := doc.Save(ctx, dir)
				if err != nil {
					return err
				}
				fmt.Println(e.Envelope.Title, "is signed and saved:", filepath.Base(path))
			}
			return nil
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
	// Output: Lease is signed and saved: contract.pdf
}
