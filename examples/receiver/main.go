// Receiver is a whole production receiver. It keeps every signed document, tells the
// application of every change, catches up after an outage, and stops cleanly.
//
// It reads the BBSIGN_* variables, ADDR (:8080) and ARCHIVE_DIR (signed). The folder
// must outlive a deploy.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c, err := client.New()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("ADDR"), ":8080"))
	if err != nil {
		return err
	}
	signed := archive.New(c, archive.Dir(cmp.Or(os.Getenv("ARCHIVE_DIR"), "signed")),
		archive.WithOnClosed(updateContract),
		archive.WithOnChange(updateContract),
		archive.WithVerifyByFile(), // for files whose event was lost; with replicas, on one only
	)
	return serve(ctx, listener, os.Getenv("BBSIGN_WEBHOOK_SECRET"), signed)
}

// updateContract is where your application learns how an envelope stands, even if the
// event was lost. It can run more than once for one state.
func updateContract(ctx context.Context, e *client.Envelope) error {
	slog.InfoContext(ctx, "contract changed", "envelope_id", e.ID, "status", e.Status)
	return nil
}

// serve receives and syncs until ctx ends, and then lets running deliveries finish.
func serve(ctx context.Context, listener net.Listener, secret string, signed *archive.Archive) error {
	handler, err := webhooks.NewHandler(secret, signed)
	if err != nil {
		return err
	}
	if err := signed.Ready(ctx); err != nil { // which is nil while bb-sign is only unreachable
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /webhooks/bb-sign", handler)
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      webhooks.DefaultTimeout + time.Minute, // the answer waits for the callbacks
		IdleTimeout:       2 * time.Minute,
	}

	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return unless(signed.Run(ctx, time.Hour), context.Canceled) })
	tasks.Go(func() error { return unless(server.Serve(listener), http.ErrServerClosed) })
	tasks.Go(func() error {
		<-ctx.Done()
		// A delivery that is cut off was not acknowledged, so bb-sign sends it again.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 25*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	})
	return tasks.Wait()
}

func unless(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
