// This program opens the inbox at its first argument, under the default name.
package main

import (
	"context"
	"log"
	"os"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	callbacks := webhooks.Callbacks{Unknown: func(context.Context, *events.Unknown) error { return nil }}
	if _, err := inboxsqlite.Open(context.Background(), os.Args[1], callbacks); err != nil {
		log.Fatal(err)
	}
}
