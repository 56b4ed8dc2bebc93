package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/page"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
)

// emulatorClientSecret is fixed so that the printed settings outlive a restart. It
// guards only sample data on loopback.
const emulatorClientSecret = "local-emulator-secret"

type emulation struct {
	port, pagePort          uint16
	forwardTo, allowedHosts []string
	labelKeys               []string
	secret                  *secret.Source
}

func emulateCommand() *cobra.Command {
	var e emulation
	cmd := &cobra.Command{
		Use:   "emulate",
		Short: "Run a local bb-sign, with a web page",
		Long: `Run a bb-sign in memory, on loopback. It prints the settings for your program,
logs each delivery, and serves a page where you play the signers.

The webhook secret is random, unless BBSIGN_WEBHOOK_SECRET or --secret-file fixes it.`,
		Example: `  bbsign emulate --forward-to http://localhost:8080/webhooks/bb-sign
  bbsign emulate > emulator.env    # and in another terminal: . ./emulator.env`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return e.run(cmd) },
	}
	cmd.Flags().StringArrayVar(&e.forwardTo, "forward-to", nil, "deliver every event to this `URL` (repeatable)")
	cmd.Flags().StringSliceVar(&e.allowedHosts, "allow-host", nil, "let deliveries go to this `HOST` as well as to loopback")
	cmd.Flags().StringSliceVar(&e.labelKeys, "label-key", nil, "create this label `KEY`, as an administrator would (repeatable)")
	cmd.Flags().Uint16Var(&e.port, "port", 4780, "the API's `PORT`; 0 takes a free one")
	cmd.Flags().Uint16Var(&e.pagePort, "page-port", 4781, "the page's `PORT`; 0 takes a free one")
	e.secret = webhookSecretFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (e *emulation) run(cmd *cobra.Command) error {
	key, err := readWebhookSecret(cmd.Context(), e.secret)
	generated := errors.Is(err, secret.ErrNotSet)
	if generated {
		key = rand.Text()
	} else if err != nil {
		return err
	}

	srv, err := bbsigntest.Start(
		bbsigntest.WithAddress(loopback(e.port)), bbsigntest.WithMiddleware(page.LoopbackOnly),
		bbsigntest.WithClientSecret(emulatorClientSecret), bbsigntest.WithAllowedHosts(e.allowedHosts...),
		bbsigntest.WithLabelKeys(e.labelKeys...), bbsigntest.WithLogger(slog.Default()))
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	defer srv.Close()
	for _, url := range e.forwardTo {
		if _, err := srv.TrySubscribe(strings.TrimSpace(url), bbsigntest.WithSecret(key)); err != nil {
			return fmt.Errorf("--forward-to: %w\nGive a URL such as http://localhost:8080/webhooks/bb-sign, or name its host in --allow-host", err)
		}
	}
	l, err := net.Listen("tcp", loopback(e.pagePort))
	if err != nil {
		return fmt.Errorf("%w: choose another --page-port", err)
	}

	settings := map[string]string{
		"BBSIGN_BASE_URL": srv.URL, "BBSIGN_TOKEN_URL": srv.TokenURL,
		"BBSIGN_CLIENT_ID": srv.ClientID, "BBSIGN_CLIENT_SECRET": srv.ClientSecret,
	}
	if generated { // one that was given may be real, so it is never shown
		settings[e.secret.Variable] = key
	} else {
		note(cmd, "The settings leave out the webhook secret that you gave: give your receiver the same "+e.secret.Variable+".")
	}
	if err := announce(cmd, settings, "http://"+l.Addr().String()); err != nil {
		return err
	}
	server := newServer(page.New(srv, page.Secret{Value: key, Hidden: !generated}))
	// Nothing here outlives the process, so there is nothing to wait for.
	context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func announce(cmd *cobra.Command, settings map[string]string, pageURL string) error {
	var lines [][]string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, row("export "+name+"="+settings[name]))
	}
	defer note(cmd, "The emulator's page is at "+pageURL+" (Ctrl-C stops it)")
	return show(cmd, struct {
		Settings map[string]string `json:"settings"`
		Page     string            `json:"page"`
	}{settings, pageURL}, lines...)
}

func loopback(port uint16) string { return fmt.Sprint("127.0.0.1:", port) }
