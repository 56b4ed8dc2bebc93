package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const healthPath = "/healthz"

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)

type receiver struct {
	dir, address, path string
	syncEvery          time.Duration
	secret             *secret.Source
	api                *connector
	archiveOptions     func() []archive.Option
}

func serveCommand() *cobra.Command {
	var r receiver
	cmd := &cobra.Command{
		Use:   "serve --archive DIR",
		Short: "Receive webhooks and archive each envelope as it completes",
		Long: `Receive bb-sign's webhooks, store each completed envelope, and sync at intervals to
catch what was missed. GET ` + healthPath + ` answers 200. bb-sign delivers only to HTTPS,
so put a proxy in front.

A change of --secret-file takes effect at the next delivery, with no restart.`,
		Example: "  bbsign serve --archive /data/signed --secret-file /run/secrets/bbsign-webhook",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return r.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&r.dir, "archive", "", "the archive's `FOLDER`")
	cmd.Flags().StringVar(&r.address, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; in a container, :8080")
	cmd.Flags().StringVar(&r.path, "path", "/webhooks/bb-sign", "the `PATH` that takes deliveries")
	cmd.Flags().DurationVar(&r.syncEvery, "sync-every", time.Hour, "the time between syncs")
	cobra.CheckErr(cmd.MarkFlagRequired("archive"))
	r.secret, r.api, r.archiveOptions = webhookSecretFlag(cmd), connectorFlags(cmd), archiveFlags(cmd)
	return cmd
}

func (r *receiver) run(ctx context.Context) error {
	switch {
	case r.syncEvery <= 0:
		return errors.New("--sync-every must be positive, such as 30m")
	case r.path == "" || !plainPath.MatchString(r.path):
		return fmt.Errorf("--path %q is not a plain path, such as /webhooks/bb-sign", r.path)
	}
	latestSecret, err := interruptible(ctx, func() (func() string, error) { return r.secret.Follow(slog.Default()) })
	if err != nil {
		return offerFlag(err, "--secret-file")
	}
	signed, err := r.openArchive(ctx)
	if err != nil {
		return err
	}
	// A handler accepts its own secret for life, so it gets one that nobody knows.
	h, err := webhooks.NewHandler(rand.Text(), logged{signed}, webhooks.WithSecretFunc(func() []string { return []string{latestSecret()} }))
	if err != nil {
		return err
	}
	l, err := net.Listen("tcp", strings.TrimSpace(r.address))
	if err != nil {
		return fmt.Errorf("%w: give --listen a free HOST:PORT", err)
	}
	slog.Info("listening", "url", "http://"+l.Addr().String()+r.path, "archive", r.dir)

	ctx, stop := context.WithCancel(ctx)
	var syncing sync.WaitGroup
	syncing.Go(func() { _ = signed.Run(ctx, r.syncEvery) }) // ends only with ctx
	err = serveUntil(ctx, l, newServer(r.routes(h)))        // callbacks run within their requests
	stop()
	syncing.Wait()
	return err
}

// openArchive fails now on what would otherwise fail at the first signed contract.
// An outage of bb-sign is no reason not to start.
func (r *receiver) openArchive(ctx context.Context) (*archive.Archive, error) {
	c, err := r.api.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := makeWritable(r.dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := c.ListEnvelopes(ctx, client.ListEnvelopesParams{Size: 1}); errors.Is(err, client.ErrUnauthorized) || errors.Is(err, client.ErrNotPermitted) {
		return nil, err
	} else if err != nil {
		slog.Warn("the credentials could not be tested", "error", err)
	}
	return archive.New(c, archive.Dir(r.dir), r.archiveOptions()...), nil
}

func (r *receiver) routes(deliveries http.Handler) http.Handler {
	pattern := "POST " + r.path
	if strings.HasSuffix(pattern, "/") {
		pattern += "{$}"
	}
	mux := http.NewServeMux()
	mux.Handle(pattern, deliveries)
	mux.HandleFunc("GET "+healthPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return mux
}

// logged is a dispatcher that logs each success. The handler logs the failures.
type logged struct{ webhooks.Dispatcher }

func (l logged) Dispatch(ctx context.Context, e events.Event) error {
	err := l.Dispatcher.Dispatch(ctx, e)
	if err == nil {
		slog.InfoContext(ctx, "handled", "type", e.Metadata().Type, "event_id", e.Metadata().EventID)
	}
	return err
}
