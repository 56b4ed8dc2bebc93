package inboxpg_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A whole receiver, of which any number of replicas can run.
func ExampleOpen() {
	run := func() error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
		if err != nil {
			return err
		}
		defer pool.Close()

		box, err := inboxpg.Open(ctx, pool, webhooks.Callbacks{
			EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
				// Safe to repeat, as a callback must be.
				_, err := pool.Exec(ctx, "UPDATE contracts SET signed = true WHERE envelope_id = $1", e.Envelope.ID)
				return err
			},
		})
		if err != nil {
			return err
		}
		handler, err := webhooks.NewHandler(os.Getenv("BBSIGN_WEBHOOK_SECRET"), box)
		if err != nil {
			return errors.Join(err, box.Close(ctx))
		}

		server := &http.Server{Addr: ":8080", Handler: handler, ReadTimeout: 30 * time.Second}
		go func() {
			log.Print(server.ListenAndServe())
			stop()
		}()
		<-ctx.Done()

		// Stop taking deliveries first, then let the callbacks finish.
		shutdown, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		return errors.Join(server.Shutdown(shutdown), box.Close(shutdown))
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// Applications that share a database need a schema each. Open checks its name before
// it connects.
func ExampleWithSchema() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, "postgres://127.0.0.1/contracts")
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	_, err = inboxpg.Open(ctx, pool, webhooks.Callbacks{}, inboxpg.WithSchema("billing-inbox"))
	fmt.Println(err)
	// Output: inboxpg: WithSchema: "billing-inbox" must be 1 to 46 of a-z, 0-9 and _, and not start with a digit
}
