package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/page"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
)

// emulatorClientSecret is fixed so that the printed settings outlive a restart. It
// guards only sample data.
const emulatorClientSecret = "local-emulator-secret"

type emulation struct {
	location
	forwardTo, labelKeys []string
	secret               *secret.Source
}

func emulateCommand() *cobra.Command {
	var e emulation
	cmd := &cobra.Command{
		Use:   "emulate",
		Short: "Run a local bb-sign, with a web page",
		Long: `Run a bb-sign in memory, by default on loopback. It prints the settings for your
program, logs each delivery, and serves a page where you play the signers. Tests in
any language can do the same through the routes under ` + control.Prefix + `.

The webhook secret is random, unless BBSIGN_WEBHOOK_SECRET or --secret-file fixes it.`,
		Example: `  bbsign emulate --forward-to http://localhost:8080/webhooks/bb-sign
  bbsign emulate > emulator.env    # and in another terminal: . ./emulator.env
  bbsign emulate --listen 0.0.0.0 --public-url http://emulator:4780 --allow-host receiver`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return e.run(cmd) },
	}
	cmd.Flags().StringArrayVar(&e.forwardTo, "forward-to", nil, "deliver every event to this `URL` (repeatable)")
	cmd.Flags().StringSliceVar(&e.labelKeys, "label-key", nil, "create this label `KEY`, as an administrator would (repeatable)")
	e.addFlags(cmd)
	e.secret = webhookSecretFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (e *emulation) run(cmd *cobra.Command) error {
	if err := e.settle(cmd); err != nil {
		return err
	}
	key, err := readWebhookSecret(cmd.Context(), e.secret)
	generated := errors.Is(err, secret.ErrNotSet)
	if generated {
		key = rand.Text()
	} else if err != nil {
		return err
	}
	srv, err := e.start(key)
	if err != nil {
		return err
	}
	defer srv.Close()
	l, err := net.Listen("tcp", e.address(e.pagePort))
	if err != nil {
		return fmt.Errorf("%w: choose another --page-port", err)
	}

	apiURL := cmp.Or(e.publicURL, srv.URL)
	settings := map[string]string{
		"BBSIGN_BASE_URL": apiURL, "BBSIGN_TOKEN_URL": apiURL + strings.TrimPrefix(srv.TokenURL, srv.URL),
		"BBSIGN_CLIENT_ID": srv.ClientID, "BBSIGN_CLIENT_SECRET": srv.ClientSecret,
	}
	if !control.IsLoopback(hostIn(apiURL)) {
		settings["BBSIGN_PLAIN_HTTP"] = "1"
	}
	if generated { // one that was given may be real, so it is never shown
		settings[e.secret.Variable] = key
	} else {
		note(cmd, "The settings leave out the webhook secret that you gave: give your receiver the same "+e.secret.Variable+".")
	}
	if e.offLoopback() {
		note(cmd, "The emulator listens on "+e.host+" and has no login: whoever can reach it can read and sign its envelopes, and have events signed with its webhook secret.")
	}
	pagePort := strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	if err := announce(cmd, settings, "http://"+net.JoinHostPort(hostIn(apiURL), pagePort)); err != nil {
		return err
	}
	if hostIn(apiURL) != hostIn(srv.URL) {
		note(cmd, "If your browser does not know that name, try http://"+net.JoinHostPort(hostIn(srv.URL), pagePort))
	}

	// There is no write timeout, because moving time waits for the receivers.
	server := &http.Server{
		Handler:           e.hosts().Only(page.New(srv, page.Settings{API: apiURL, Secret: key, HideSecret: !generated})),
		ReadHeaderTimeout: time.Minute,
	}
	// Nothing here outlives the process, so there is nothing to wait for.
	context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// start starts the API with its control routes, and storage.
func (e *emulation) start(webhookSecret string) (*bbsigntest.Server, error) {
	var controls http.Handler
	ready := make(chan struct{}) // closed when requests may see controls and the subscriptions
	defer close(ready)
	withControls := func(next http.Handler) http.Handler {
		return e.hosts().Only(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			<-ready
			if strings.HasPrefix(r.URL.Path, control.Prefix) {
				controls.ServeHTTP(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		}))
	}
	srv, err := bbsigntest.Start(
		bbsigntest.WithAddress(e.address(e.port)), bbsigntest.WithStoragePort(e.storagePort), bbsigntest.WithMiddleware(withControls),
		bbsigntest.WithClientSecret(emulatorClientSecret), bbsigntest.WithAllowedHosts(e.allowedHosts...),
		bbsigntest.WithLabelKeys(e.labelKeys...), bbsigntest.WithLogger(slog.Default()))
	if err != nil {
		return nil, e.advise(err)
	}

	var standing []control.Subscription
	for _, url := range e.forwardTo {
		standing = append(standing, control.Subscription{URL: url, Secret: webhookSecret})
	}
	controls = control.New(srv, standing)
	if err := control.AddAll(srv, standing); err != nil {
		srv.Close()
		return nil, errors.New("--forward-to: " + control.Words(err))
	}
	return srv, nil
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
