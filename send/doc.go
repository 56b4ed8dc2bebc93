// Package send sends a contract for signature exactly once.
//
//	sender := send.New(c, send.Dir("ledger"))
//	envelope, err := sender.Send(ctx, "lease-1042", send.Contract{
//		Title:   "Lease",
//		Files:   []send.File{{Name: "lease.pdf", Content: pdf}},
//		Signers: []send.Signer{{Name: "Ana Ruiz", Email: "ana@example.com"}},
//	})
//
// bb-sign bills every envelope that is created, and has no idempotency keys. So a
// [Sender] notes each step in a [Ledger] under a key of yours, and after any error or
// crash the same call carries on from there.
package send
