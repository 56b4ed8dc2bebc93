// Package openapi holds bb-sign's contract, the command and templates that generate
// Go code from it, and the tests that hold the SDK to it. It is a module of its own,
// so that users of the SDK do not inherit the generator. Nothing imports it.
package openapi
