// This program is built inside a checkout of the first release. It obeys the lines of its
// input, and answers each with a line. Its callback appends ids to a journal.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	ctx, path, schema := context.Background(), os.Args[1], os.Args[2]
	journal, err := os.OpenFile(os.Args[3], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	check(err)
	callbacks := webhooks.Callbacks{SignerSigned: func(ctx context.Context, e *events.SignerSigned) error {
		switch e.EventID {
		case "retrying":
			return errors.New("the ledger is down")
		case "running":
			<-ctx.Done()
		}
		_, err := fmt.Fprintln(journal, e.EventID)
		return err
	}}
	opts := []inbox.Option{inbox.WithWorkers(1), inbox.WithRetryDelays(time.Hour), inbox.WithLogger(slog.New(slog.DiscardHandler))}
	var box *inbox.Inbox
	if schema == "" {
		box, err = inboxsqlite.Open(ctx, path, callbacks, opts...)
	} else {
		pool, poolErr := pgxpool.New(ctx, os.Getenv("BBSIGN_TEST_POSTGRES"))
		check(poolErr)
		box, err = inboxpg.Open(ctx, pool, callbacks, append(opts, inboxpg.WithSchema(schema))...)
	}
	check(err)

	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println(err) {
		switch verb, rest, _ := strings.Cut(lines.Text(), " "); verb {
		case "deliver":
			handler, handlerErr := webhooks.NewHandler("secret", box, webhooks.WithLogger(slog.New(slog.DiscardHandler)))
			check(handlerErr)
			err = handler.Receive(ctx, webhooks.Sign([]byte(rest), time.Now(), "secret"), []byte(rest))
		case "discard":
			err = box.Discard(ctx, rest)
		case "close":
			err = box.Close(ctx)
		default:
			log.Fatal("unknown command ", verb)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
