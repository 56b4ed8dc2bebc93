// Sendonce sends a contract exactly once for a record of the application's own, although
// bb-sign has no idempotency keys and its answers can be lost. It runs on the emulator.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	srv.LoseNextReply("createEnvelope")
	srv.LoseNextReply("sendEnvelope")
	c := srv.Client()

	lease := &record{ID: "lease-42", Title: "Lease", PDF: bbsigntest.PDF("Lease"), Signer: client.CreateSignerSpec{Name: "Ana Ruiz", Email: "ana@example.com"}}
	save := func(record) error { return nil } // lease itself stands for the row
	if err := sendOnce(ctx, c, lease, save); err != nil {
		return err
	}
	stats, err := c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{})
	if err != nil {
		return err
	}
	fmt.Printf("two answers lost; envelopes: %d, %s: %d\n", stats.Total, events.EnvelopeStatusSent, stats.Sent)
	return nil
}
