package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

type receiver struct {
	place, path, logFormat  string
	address, metricsAddress string
	syncEvery               time.Duration
	secret                  *secret.Source
	api                     *connector
	archiveOptions          func() []archive.Option
}

func serveCommand() *cobra.Command {
	var r receiver
	cmd := &cobra.Command{
		Use:   "serve --archive ARCHIVE",
		Short: "Receive webhooks and archive each envelope as it completes",
		Long: `Receive bb-sign's webhooks, store each completed envelope, and sync at intervals to
catch what was missed. bb-sign delivers only to HTTPS, so put a proxy in front.

GET ` + healthPath + ` answers 200 while the process serves, and GET ` + readyPath + ` while the archive takes
writes. Set OTEL_EXPORTER_OTLP_ENDPOINT to export traces and metrics.

A change of --secret-file takes effect at the next delivery, with no restart.`,
		Example: `  bbsign serve --archive /data/signed --secret-file /run/secrets/bbsign-webhook
  bbsign serve --archive s3://contracts/signed --listen :8080 --metrics-listen :9464 --log-format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd) },
	}
	cmd.Flags().StringVar(&r.place, "archive", "", "the `ARCHIVE`: a folder, or s3://BUCKET/PREFIX")
	cmd.Flags().StringVar(&r.address, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; in a container, :8080")
	cmd.Flags().StringVar(&r.path, "path", "/webhooks/bb-sign", "the `PATH` that takes deliveries")
	cmd.Flags().DurationVar(&r.syncEvery, "sync-every", time.Hour, "the time between syncs")
	cmd.Flags().StringVar(&r.metricsAddress, "metrics-listen", "", "serve Prometheus metrics at "+metricsPath+" on this other `ADDRESS`")
	cmd.Flags().StringVar(&r.logFormat, "log-format", "text", "the `FORMAT` of the log: text or json")
	cobra.CheckErr(cmd.MarkFlagRequired("archive"))
	r.secret, r.api, r.archiveOptions = webhookSecretFlag(cmd), connectorFlags(cmd), archiveFlags(cmd)
	return cmd
}

func (r *receiver) run(cmd *cobra.Command) error {
	ctx, logFormat := cmd.Context(), strings.ToLower(strings.TrimSpace(r.logFormat))
	switch {
	case strings.TrimSpace(r.place) == "":
		return errors.New("--archive is empty: give a folder, or s3://BUCKET/PREFIX")
	case r.syncEvery <= 0:
		return errors.New("--sync-every must be positive, such as 30m")
	case r.path == "" || !plainPath.MatchString(r.path):
		return fmt.Errorf("--path %q is not a plain path, such as /webhooks/bb-sign", r.path)
	case logFormat == "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil)))
	case logFormat != "text":
		return fmt.Errorf("--log-format %q is neither text nor json", r.logFormat)
	}
	exports, err := startExports(ctx, r.metricsAddress != "")
	if err != nil {
		return err
	}
	defer exports.stop(ctx)

	latestSecret, err := watchdog.Await(ctx, func() (func() string, error) { return r.secret.Follow(slog.Default()) })
	if err != nil {
		return offerFlag(err, "--secret-file")
	}
	signed, err := r.openArchive(ctx, exports.telemetry)
	if err != nil {
		return err
	}
	secrets := func(context.Context, string) ([]string, error) { return []string{latestSecret()}, nil }
	h, err := webhooks.NewTenantHandler(secrets, logSuccess(signed), exports.telemetry.Handler())
	if err != nil {
		return err
	}
	return r.serve(ctx, signed, routes{r.path, h, newReadiness(signed.Ready, r.syncEvery)}, exports.metrics)
}

// openArchive fails now on what would otherwise fail at the first signed contract.
func (r *receiver) openArchive(ctx context.Context, t *otelbbsign.Telemetry) (*archive.Archive, error) {
	c, err := r.api.connect(ctx, t.Client())
	if err != nil {
		return nil, err
	}
	store, err := openStore(ctx, r.place)
	if err != nil {
		return nil, err
	}
	signed := archive.New(c, store, append(r.archiveOptions(), t.Archive())...)
	return signed, checkReady(ctx, signed.Ready)
}

// serve runs the listeners and the archive's syncs until ctx ends or a listener fails.
func (r *receiver) serve(ctx context.Context, signed *archive.Archive, deliveries, metrics http.Handler) error {
	l, err := listen(r.address, "--listen")
	if err != nil {
		return err
	}
	running, ctx := errgroup.WithContext(ctx)
	if metrics != nil {
		l, err := listen(r.metricsAddress, "--metrics-listen")
		if err != nil {
			return err
		}
		slog.Info("serving metrics", "url", "http://"+l.Addr().String()+metricsPath)
		running.Go(func() error { return serveUntil(ctx, l, newServer(metrics)) })
	}
	slog.Info("listening", "url", "http://"+l.Addr().String()+r.path, "archive", r.place)

	running.Go(func() error { return serveUntil(ctx, l, newServer(deliveries)) }) // callbacks run within their requests
	running.Go(func() error {
		_ = signed.Run(ctx, r.syncEvery) // ends only with ctx
		return nil
	})
	return running.Wait()
}

func listen(address, flag string) (net.Listener, error) {
	l, err := net.Listen("tcp", strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("%w: give %s a free HOST:PORT", err, flag)
	}
	return l, nil
}

// logSuccess logs each event that d handles. The handler logs the failures.
func logSuccess(d webhooks.Dispatcher) webhooks.DispatcherFunc {
	return func(ctx context.Context, e events.Event) error {
		err := d.Dispatch(ctx, e)
		if err == nil {
			slog.InfoContext(ctx, "handled", "type", e.Metadata().Type, "event_id", e.Metadata().EventID)
		}
		return err
	}
}
