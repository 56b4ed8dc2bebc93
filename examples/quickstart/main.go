// Quickstart sends a contract for signature and saves the signed PDF when the webhook
// says that it is ready. It runs against the emulator, with no account or network.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	dir, err := os.MkdirTemp("", "bb-sign-quickstart-")
	if err == nil {
		err = run(context.Background(), os.Stdout, dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, dir string) error {
	// In production, bb-sign shows the secret once, and the client is client.New().
	const secret = "the quickstart's webhook secret"
	service := bbsigntest.NewServer()
	defer service.Close()
	c := service.Client()

	handler, err := webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeSent: func(_ context.Context, e *events.EnvelopeSent) error {
			fmt.Fprintf(out, "%-19s %s\n", e.Type, e.Envelope.Title)
			return nil
		},
		SignerViewed: func(_ context.Context, e *events.SignerViewed) error {
			fmt.Fprintf(out, "%-19s %s\n", e.Type, e.Signer.Name)
			return nil
		},
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			fmt.Fprintf(out, "%-19s %s\n", e.Type, e.Signer.Name)
			return nil
		},
		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
			fmt.Fprintf(out, "%-19s %s\n", e.Type, e.Envelope.Title)
			return saveSigned(ctx, c, e, out, dir)
		},
	})
	if err != nil {
		return err
	}
	receiver := httptest.NewServer(handler)
	defer receiver.Close()
	subscription := service.Subscribe(receiver.URL, bbsigntest.WithSecret(secret))

	pdf := bbsigntest.PDF("Ana lets the flat to Luis for one year.")
	// However often this runs with one key and ledger, it bills one envelope.
	sender := send.New(c, send.Dir(filepath.Join(dir, "ledger")))
	envelope, err := sender.Send(ctx, "lease-1042", send.Contract{
		Title: "Lease",
		Files: []send.File{{Name: "lease.pdf", Content: bytes.NewReader(pdf)}},
		Signers: []send.Signer{
			{Name: "Ana Ruiz", Email: "ana@example.com"},
			{Name: "Luis Peña", Email: "luis@example.com"},
		},
	})
	if err != nil {
		return err
	}
	if err := service.SignAll(envelope.ID); err != nil {
		return err
	}
	service.Settle()
	if !slices.ContainsFunc(subscription.Deliveries(), func(d bbsigntest.Delivery) bool {
		return d.Type == events.TypeEnvelopeCompleted && d.Status == bbsigntest.Delivered
	}) {
		return errors.New("the receiver did not accept envelope.completed")
	}
	return nil
}

func saveSigned(ctx context.Context, c *client.Client, e *events.EnvelopeCompleted, out io.Writer, dir string) error {
	documents, err := c.SignedDocuments(ctx, e)
	if err != nil {
		return err
	}
	for _, document := range documents {
		path, err := document.Save(ctx, dir)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\nSaved the signed PDF to %s\nIt has the SHA-256 that the event gave: %s\n", path, document.SHA256)
	}
	return nil
}
