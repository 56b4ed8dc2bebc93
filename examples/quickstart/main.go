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

	envelopeID, err := sendContract(ctx, c)
	if err != nil {
		return err
	}
	if err := service.SignAll(envelopeID); err != nil {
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

func sendContract(ctx context.Context, c *client.Client) (envelopeID string, err error) {
	pdf := bbsigntest.PDF("Ana lets the flat to Luis for one year.")
	upload, err := c.UploadDocument(ctx, "lease.pdf", bytes.NewReader(pdf))
	if err != nil {
		return "", err
	}
	envelope, err := c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{
		Title:       "Lease",
		DocumentIDs: []string{upload.ID},
		Signers: []client.CreateSignerSpec{
			{Name: "Ana Ruiz", Email: "ana@example.com"},
			{Name: "Luis Peña", Email: "luis@example.com"},
		},
	})
	if err != nil {
		return "", err
	}
	_, err = c.SendEnvelope(ctx, envelope.ID)
	return envelope.ID, err
}

// saveSigned shows the steps. Package archive does them for you, and much besides.
func saveSigned(ctx context.Context, c *client.Client, e *events.EnvelopeCompleted, out io.Writer, dir string) error {
	hashes := map[string]string{}
	for _, doc := range e.Documents {
		hashes[doc.DocumentID] = doc.SignedSHA256
	}
	docs, err := c.ListEnvelopeDocuments(ctx, e.Envelope.ID)
	if err != nil {
		return err
	}
	for _, doc := range docs {
		if hashes[doc.ID] == "" {
			return fmt.Errorf("the event has no hash for document %s", doc.ID)
		}
		var pdf bytes.Buffer
		got, err := c.DownloadSigned(ctx, e.Envelope.ID, doc, &pdf, hashes[doc.ID])
		if err != nil {
			return err
		}
		path := filepath.Join(dir, doc.ID+".pdf") // not doc.Filename, which is a user's text
		if err := os.WriteFile(path, pdf.Bytes(), 0o600); err != nil {
			return err
		}
		fmt.Fprintf(out, "\nSHA-256 in the event  %s\nSHA-256 of the file   %s\nSaved the signed PDF to %s\n", hashes[doc.ID], got.SHA256, path)
	}
	return nil
}
