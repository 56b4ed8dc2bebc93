package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Send a contract: upload it, create a draft, and send that.
func Example() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	ctx, c := context.Background(), srv.Client() // in production: client.New()

	upload := must(c.UploadDocument(ctx, "lease.pdf", bytes.NewReader(bbsigntest.PDF("Lease"))))
	draft := must(c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{
		Title:       "Lease",
		DocumentIDs: []string{upload.ID},
		Signers:     []client.CreateSignerSpec{{Name: "Ana Ruiz", Email: "ana@example.com"}},
		OTPRequired: new(true),
	}))
	must(c.SendEnvelope(ctx, draft.ID))

	sent := must(c.GetEnvelope(ctx, draft.ID))
	fmt.Println(sent.Status, sent.Signers[0].Status)
	// Output: SENT NOTIFIED
}

// Cancelling takes each envelope out of the list, and still none is skipped.
func ExampleClient_AllEnvelopes() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	ctx, c := context.Background(), srv.Client()
	for range 250 {
		must(srv.Seed(bbsigntest.Sample{Draft: true}))
	}

	for draft, err := range c.AllEnvelopes(ctx, client.ListEnvelopesParams{Status: events.EnvelopeStatusDraft}) {
		if err == nil {
			err = c.CancelEnvelope(ctx, draft.ID)
		}
		if err != nil {
			panic(err)
		}
	}
	fmt.Println(must(c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{})).Cancelled, "cancelled")
	// Output: 250 cancelled
}

func ExampleClient_DownloadSigned() {
	srv, id := completedEnvelope()
	defer srv.Close()
	ctx, c := context.Background(), srv.Client()
	srv.CutNextDownload() // which the client resumes

	for _, doc := range must(c.ListEnvelopeDocuments(ctx, id)) {
		var pdf bytes.Buffer
		must(c.DownloadSigned(ctx, id, doc, &pdf))
		fmt.Println(doc.Filename, "is genuine:", must(c.VerifyDocumentFile(ctx, &pdf)).Match)
	}
	// Output: contract.pdf is genuine: true
}

func ExampleClient_DownloadEvidence() {
	srv, id := completedEnvelope()
	defer srv.Close()
	ctx, c := context.Background(), srv.Client()

	var certificate, auditTrail bytes.Buffer
	got := must(c.DownloadEvidence(ctx, id, &certificate, &auditTrail))
	fmt.Println(got.Certificate.SHA256 == must(c.GetEvidenceCertificate(ctx, id)).SHA256)
	// Output: true
}

func ExampleClient_RestoreEnvelopeDocument() {
	srv, id := completedEnvelope()
	defer srv.Close()
	ctx, c := context.Background(), srv.Client()
	srv.Advance(100 * 24 * time.Hour)

	doc := must(c.ListEnvelopeDocuments(ctx, id))[0]
	if _, err := c.DownloadSigned(ctx, id, doc, io.Discard); errors.Is(err, client.ErrArchived) {
		result := must(c.RestoreEnvelopeDocument(ctx, id, doc.ID, client.DocumentRestoreRequest{Kind: events.DocumentKindSigned}))
		fmt.Println("restores begun:", len(result.Restores)) // document.restored follows in some hours
	}
	// Output: restores begun: 1
}

func ExampleError() {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	srv.FailNext("createEnvelope", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded})
	srv.LoseNextReply("createEnvelope")

	for range 2 {
		_, err := srv.Client().CreateEnvelope(context.Background(), client.CreateEnvelopeRequest{Title: "Lease"})
		if errors.Is(err, client.ErrOutcomeUnknown) {
			fmt.Println("it may exist: look before creating it again")
		} else if refusal, ok := errors.AsType[*client.Error](err); ok {
			fmt.Println("refused:", refusal.Code)
		}
	}
	// Output:
	// refused: QUOTA_EXCEEDED
	// it may exist: look before creating it again
}

func completedEnvelope() (*bbsigntest.Server, string) {
	srv := bbsigntest.NewServer()
	id := must(srv.Seed(bbsigntest.Sample{}))
	if err := srv.SignAll(id); err != nil {
		log.Fatal(err)
	}
	return srv, id
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
