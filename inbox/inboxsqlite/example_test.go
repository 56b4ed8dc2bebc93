package inboxsqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// An event id is accepted once, even across a restart.
func ExampleOpen() {
	ctx := context.Background()
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	probe, err := events.Parse([]byte(`{"id":"evt-1","type":"probe"}`))
	must(err)

	for _, process := range []string{"first", "second"} {
		fmt.Println(process, "process")
		box, err := inboxsqlite.Open(ctx, filepath.Join(dir, "inbox.db"), webhooks.Callbacks{
			Unknown: func(_ context.Context, e *events.Unknown) error {
				fmt.Println("handled", e.EventID)
				return nil
			},
		})
		must(err)
		must(box.Dispatch(ctx, probe))
		must(box.Drain(ctx))
		must(box.Close(ctx))
	}
	// Output:
	// first process
	// handled evt-1
	// second process
}
