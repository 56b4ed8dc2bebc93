// Leases is a whole service for several letting agencies. It sends each lease for
// signature once, keeps its status right through an outage, archives the signed PDF
// and serves it. wiring.go is the part that sets up the SDK.
//
// With no settings it runs on SQLite, a temporary folder and the emulator, and prints
// commands to try. For real use, see settings.go and docs/deploying.md.
package main

import (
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
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	set, err := readSettings()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", set.addr)
	if err != nil {
		return err
	}
	if set.agencies == nil {
		end, err := startDemo(&set, "http://"+listener.Addr().String())
		if err != nil {
			return err
		}
		defer end()
	}
	if set.metricsAddr != "" {
		if err := serveMetrics(set.metricsAddr); err != nil {
			return err
		}
	}
	s, err := wire(ctx, set)
	if err != nil {
		return err
	}
	slog.Info("listening", "address", listener.Addr())
	return s.serve(ctx, listener, set.catchUpEvery)
}

// serve works until ctx ends. Whatever it then has to cut off is taken up again, by
// another replica or at the next start.
func (s *service) serve(ctx context.Context, listener net.Listener, catchUpEvery time.Duration) error {
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return server.Serve(listener) })
	tasks.Go(func() error { return s.keepSending(ctx, min(catchUpEvery, time.Minute)) })
	for _, a := range s.agencies {
		tasks.Go(func() error { return a.signed.Run(ctx, catchUpEvery) })
	}
	<-ctx.Done()

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 25*time.Second)
	defer cancel()
	closeErr := errors.Join(server.Shutdown(grace), s.inbox.Close(grace))
	if err := tasks.Wait(); !errors.Is(err, context.Canceled) && !errors.Is(err, http.ErrServerClosed) {
		return errors.Join(err, closeErr)
	}
	return closeErr
}
