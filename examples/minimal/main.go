// Minimal is the README's receiver: it keeps every signed document and logs each signature.
package main

import (
	"cmp"
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	c, err := client.New() // reads BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET
	if err != nil {
		log.Fatal(err)
	}
	signed := archive.New(c, archive.Dir("signed"))
	go func() { log.Fatal(signed.Run(context.Background(), time.Hour)) }() // catches up after outages

	h, err := webhooks.NewHandler(os.Getenv("BBSIGN_WEBHOOK_SECRET"), webhooks.All(signed, webhooks.Callbacks{
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			log.Printf("%q signed %q", e.Signer.Name, e.Envelope.Title)
			return nil // an error makes bb-sign send the event again
		},
	}))
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("POST /webhooks/bb-sign", h)
	server := &http.Server{Addr: cmp.Or(os.Getenv("ADDR"), ":8080"), ReadTimeout: 30 * time.Second}
	log.Fatal(server.ListenAndServe())
}
