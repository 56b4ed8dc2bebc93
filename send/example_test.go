package send_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// The tenant signs first, and then the landlord. In the lease, markers say where; in the
// inventory, which has none, placements do.
func ExampleSender_Send() {
	service := bbsigntest.NewServer()
	defer service.Close()
	ledger, _ := os.MkdirTemp("", "ledger") // yours must last
	defer func() { _ = os.RemoveAll(ledger) }()
	sender := send.New(service.Client(), send.Dir(ledger))

	contract := send.Contract{
		Title: "Lease of flat 4B",
		Files: []send.File{
			{Name: "lease.pdf", Content: bytes.NewReader(bbsigntest.PDF("Tenant: {{signer1}} Landlord: {{signer2}}"))},
			{Name: "inventory.pdf", Content: bytes.NewReader(bbsigntest.PDF("One table, four chairs."))},
		},
		Signers: []send.Signer{
			{Name: "Luis Peña", Email: "luis@example.com"},
			{Name: "Ana Ruiz", Email: "ana@example.com"},
		},
		Sequential: true,
		Placements: []send.Placement{
			{File: "inventory.pdf", Signer: "luis@example.com", Page: 1, X: 0.1, Y: 0.8, Width: 0.3, Height: 0.1},
			{File: "inventory.pdf", Signer: "ana@example.com", Page: 1, X: 0.6, Y: 0.8, Width: 0.3, Height: 0.1},
		},
		Expires: time.Now().AddDate(0, 0, 14),
	}
	service.LoseNextReply("createEnvelope")
	for range 2 {
		envelope, err := sender.Send(context.Background(), "lease-1042", contract)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(envelope.Status, envelope.Signers[0].Status, envelope.Signers[1].Status)
	}
	fmt.Println("billed:", service.Calls()["createEnvelope"])
	// Output:
	// SENT NOTIFIED PENDING
	// SENT NOTIFIED PENDING
	// billed: 1
}

func ExampleParseSigner() {
	signer, err := send.ParseSigner(`"'Vidal, Nora'" <nora@example.com>`)
	fmt.Println(signer.Name, "|", signer.Email, "|", err)
	// Output: Vidal, Nora | nora@example.com | <nil>
}
