// Statustable keeps an application's own status table right whatever order events come
// in. It has the emulator deliver them twice and backwards.
package main

import (
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	const secret = "the example's webhook secret"
	contracts := &table{statuses: map[string]events.EnvelopeStatus{}}
	handler, err := webhooks.NewHandler(secret, contracts)
	if err != nil {
		return err
	}
	receiver := httptest.NewServer(handler)
	defer receiver.Close()

	srv := bbsigntest.NewServer()
	defer srv.Close()
	srv.Subscribe(receiver.URL, bbsigntest.WithSecret(secret), bbsigntest.WithReordering(), bbsigntest.WithDuplicates())
	id, err := srv.Seed(bbsigntest.Sample{})
	if err != nil {
		return err
	}
	if err := srv.SignAll(id); err != nil {
		return err
	}
	srv.Settle()
	fmt.Println("the contract is", contracts.status(id))
	return nil
}
