package bbsigntest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A contract goes out, is signed, and comes back to a receiver.
func Example() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	c, ctx := srv.Client(), context.Background()

	const secret = "a secret for this test"
	handler, err := webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
			docs, err := c.ListEnvelopeDocuments(ctx, e.Envelope.ID)
			if err != nil {
				return err
			}
			got, err := c.DownloadSigned(ctx, e.Envelope.ID, docs[0], io.Discard)
			fmt.Println(docs[0].Filename, "has the event's hash:", got.SHA256 == e.Documents[0].SignedSHA256)
			return err
		},
	})
	if err != nil {
		log.Panic(err)
	}
	receiver := httptest.NewServer(handler)
	defer receiver.Close()
	sub := srv.Subscribe(receiver.URL, bbsigntest.WithSecret(secret))

	upload, err := c.UploadDocument(ctx, "lease.pdf", bytes.NewReader(bbsigntest.PDF("Lease")))
	if err != nil {
		log.Panic(err)
	}
	envelope, err := c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{
		Title:       "Lease",
		Signers:     []client.CreateSignerSpec{{Name: "Ana Ruiz", Email: "ana@example.com"}},
		DocumentIDs: []string{upload.ID},
	})
	if err != nil {
		log.Panic(err)
	}
	if _, err := c.SendEnvelope(ctx, envelope.ID); err != nil {
		log.Panic(err)
	}
	if err := srv.SignAll(envelope.ID); err != nil {
		log.Panic(err)
	}
	srv.Settle()

	for _, d := range sub.Deliveries() {
		fmt.Println(d.Type, d.Status)
	}
	// Output:
	// lease.pdf has the event's hash: true
	// envelope.sent DELIVERED
	// signer.viewed DELIVERED
	// signer.signed DELIVERED
	// envelope.completed DELIVERED
}

// Fifteen hours of retries take milliseconds.
func ExampleServer_Advance() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	sub := srv.Subscribe(broken.URL)

	if _, err := srv.Seed(bbsigntest.Sample{}); err != nil {
		log.Panic(err)
	}
	srv.Advance(15 * time.Hour)

	d := sub.Deliveries()[0]
	for _, attempt := range d.Attempts {
		fmt.Println(attempt.StatusCode, "after", attempt.At.Sub(d.CreatedAt).Round(time.Minute))
	}
	fmt.Println(d.Status)
	// Output:
	// 404 after 0s
	// 404 after 1m0s
	// 404 after 6m0s
	// 404 after 36m0s
	// 404 after 2h36m0s
	// 404 after 14h36m0s
	// ABANDONED
}

func ExampleServer_FailNext() {
	srv := bbsigntest.NewServer()
	defer srv.Close()

	srv.FailNext("createEnvelope", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded})

	_, err := srv.Client().CreateEnvelope(context.Background(), client.CreateEnvelopeRequest{Title: "Lease"})
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Code)
	}
	// Output: QUOTA_EXCEEDED
}

func ExampleServer_LoseNextReply() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	c, ctx := srv.Client(), context.Background()

	srv.LoseNextReply("createEnvelope")

	_, err := c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{Title: "Lease"})
	fmt.Println("outcome unknown:", errors.Is(err, client.ErrOutcomeUnknown))
	stats, err := c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("drafts:", stats.Draft)
	// Output:
	// outcome unknown: true
	// drafts: 1
}

// A callback can be called with no server at all.
func ExampleNewEvent() {
	callbacks := webhooks.Callbacks{
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			fmt.Println(e.Signer.Name, "signed", e.Envelope.Title)
			return nil
		},
	}
	event := bbsigntest.NewEvent(events.TypeSignerSigned, bbsigntest.WithSample(bbsigntest.Sample{Title: "Lease"}))
	if err := callbacks.Dispatch(context.Background(), event); err != nil {
		log.Panic(err)
	}
	// Output: Ana Ruiz signed Lease
}

func ExampleNewRequest() {
	handler, err := webhooks.NewHandler("secret", webhooks.Callbacks{})
	if err != nil {
		log.Panic(err)
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, bbsigntest.NewRequest("/webhooks", bbsigntest.NewEvent(events.TypeEnvelopeCompleted), "secret"))
	fmt.Println(answer.Code)
	// Output: 200
}
