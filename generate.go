// Package bbsign is the Go SDK for bb-sign, an e-signature service. It has no
// code of its own; import the package for the job:
//
//   - [github.com/binary-bridges-co/bb-sign-go/send] sends a contract exactly once.
//   - [github.com/binary-bridges-co/bb-sign-go/webhooks] verifies deliveries and runs your callbacks.
//   - [github.com/binary-bridges-co/bb-sign-go/events] has one Go type for each event.
//   - [github.com/binary-bridges-co/bb-sign-go/client] calls the API and transfers files.
//   - [github.com/binary-bridges-co/bb-sign-go/archive] keeps every signed document.
//   - [github.com/binary-bridges-co/bb-sign-go/seal] checks the signature inside a PDF.
//   - [github.com/binary-bridges-co/bb-sign-go/inbox] stores events before it acknowledges them.
//   - [github.com/binary-bridges-co/bb-sign-go/otelbbsign] adds traces and metrics.
//   - [github.com/binary-bridges-co/bb-sign-go/bbsigntest] is a bb-sign for your tests.
package bbsign

//go:generate go -C openapi run ./generate
