// Package bbsigntest is a bb-sign for your tests. It keeps state, serves the whole
// API and its files over real HTTP, and delivers signed webhooks by the service's
// own rules.
//
//	srv := bbsigntest.NewServer()
//	defer srv.Close()
//	srv.Subscribe(receiver.URL, bbsigntest.WithSecret(secret))
//
//	id := sendContract(srv.Client()) // your code
//	err := srv.SignAll(id)
//	srv.Settle() // your receiver has now answered every event
//
// No test has to sleep: [Server.Settle] waits for deliveries, and [Server.Advance]
// plays hours of retries or a year of retention at once. Faults take one line each;
// see [Server.FailNext] and the methods named there.
//
// To test a callback or a handler with no server, use [NewEvent] and [NewRequest].
//
// As in net/http/httptest, a mistake in setting up a test is a panic. Programs that
// pass on a user's input have [Start] and [Server.TrySubscribe], which return errors.
//
// Signed copies carry a real seal, by [Server.SealCertificate]. Where bb-sign does not
// publish its behaviour the emulator has had to choose one; docs/testing.md lists each choice.
package bbsigntest
