// This program puts one delivery through a handler and an inbox on SQLite.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	ctx := context.Background()
	processed := make(chan string, 1)
	box, err := inboxsqlite.Open(ctx, "inbox.db", webhooks.Callbacks{Unknown: func(_ context.Context, e *events.Unknown) error {
		processed <- e.EventID
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	h, err := webhooks.NewHandler("secret", box)
	if err != nil {
		log.Fatal(err)
	}
	body := []byte(`{"id":"evt_1","type":"webhook.test"}`)
	if err := h.Receive(ctx, webhooks.Sign(body, time.Now(), "secret"), body); err != nil {
		log.Fatal(err)
	}
	fmt.Println("processed", <-processed)
	if err := box.Close(ctx); err != nil {
		log.Fatal(err)
	}
}
