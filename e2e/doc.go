// Package e2e holds the SDK to outside code: peers for speed and agreement, a real
// browser, and installation from outside the checkout. It is a module of its own, so
// that users of the SDK do not inherit those. Nothing imports it.
package e2e

//go:generate go -C ../openapi tool oapi-codegen -package stock -generate types,client -include-operation-ids listEnvelopes -o ../e2e/internal/stock/stock.gen.go bb-sign.yaml
