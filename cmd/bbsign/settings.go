package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

// webhookSecretFlag gives cmd a --secret-file flag.
func webhookSecretFlag(cmd *cobra.Command) *secret.Source {
	source := &secret.Source{Variable: "BBSIGN_WEBHOOK_SECRET"}
	cmd.Flags().StringVar(&source.File, "secret-file", "", "read the webhook secret from `FILE`, not from "+source.Variable)
	return source
}

// A connector makes the client of a command that calls bb-sign.
type connector struct{ clientSecret secret.Source }

// connectorFlags gives cmd a --client-secret-file flag.
func connectorFlags(cmd *cobra.Command) *connector {
	c := &connector{secret.Source{Variable: "BBSIGN_CLIENT_SECRET"}}
	cmd.Flags().StringVar(&c.clientSecret.File, "client-secret-file", "", "read the API secret from `FILE`, not from "+c.clientSecret.Variable)
	return c
}

func (c *connector) connect(ctx context.Context, opts ...client.Option) (*client.Client, error) {
	id, err := secret.Source{Variable: "BBSIGN_CLIENT_ID"}.Read()
	if errors.Is(err, secret.ErrNotSet) {
		return nil, fmt.Errorf("%w: set it and BBSIGN_CLIENT_SECRET to your API credentials, or to those that 'bbsign emulate' prints", err)
	} else if err != nil {
		return nil, err
	}
	clientSecret, err := watchdog.Await(ctx, c.clientSecret.Read)
	if err != nil {
		return nil, offerFlag(err, "--client-secret-file")
	}
	return client.New(append(opts, client.WithCredentials(id, clientSecret))...)
}

// offerFlag adds the other way to give a secret that is not set.
func offerFlag(err error, flag string) error {
	if errors.Is(err, secret.ErrNotSet) {
		return fmt.Errorf("%w: set it, or name a file with %s", err, flag)
	}
	return err
}

func readWebhookSecret(ctx context.Context, source *secret.Source) (string, error) {
	key, err := watchdog.Await(ctx, source.Read)
	return key, offerFlag(err, "--secret-file")
}
