package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"go.opentelemetry.io/otel/attribute"
	_ "gocloud.dev/blob/s3blob" // or gcsblob, or azureblob

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/archive/bucket"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/otelbbsign"
	"github.com/binary-bridges-co/bb-sign-go/send"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

type service struct {
	leases     table
	agencies   map[string]*agency
	inbox      *inbox.Inbox
	deliveries *webhooks.Handler
}

type agency struct {
	name, apiKey string
	sender       *send.Sender
	signed       *archive.Archive
}

// telemetry reports to OpenTelemetry's global providers, of which metrics.go sets one.
var telemetry = otelbbsign.New()

func wire(ctx context.Context, set settings) (*service, error) {
	s := &service{agencies: map[string]*agency{}}
	db, openInbox, err := openDatabase(ctx, set)
	if err != nil {
		return nil, err
	}
	if s.leases, err = openTable(ctx, db); err != nil {
		return nil, err
	}
	ledger, err := send.SQL(ctx, db)
	if err != nil {
		return nil, err
	}
	for name := range set.agencies {
		if s.agencies[name], err = s.wireAgency(ctx, set, name, ledger); err != nil {
			return nil, fmt.Errorf("agency %s: %w", name, err)
		}
	}

	// One inbox and one handler serve every agency, which the delivery's path names.
	s.inbox, err = openInbox(webhooks.DispatcherFunc(func(ctx context.Context, e events.Event) error {
		if a, ok := s.agencies[webhooks.Tenant(ctx)]; ok {
			return a.signed.Dispatch(ctx, e)
		}
		return errors.New("this replica does not know the agency") // so the event waits for one that does
	}), inbox.WithName("leases"), inbox.WithTimeout(set.callbackTimeout))
	if err != nil {
		return nil, err
	}
	s.deliveries, err = webhooks.NewTenantHandler(func(_ context.Context, name string) ([]string, error) {
		return set.agencies[name].WebhookSecrets, nil
	}, s.inbox, telemetry.Handler())
	return s, err
}

func (s *service) wireAgency(ctx context.Context, set settings, name string, ledger send.Ledger) (*agency, error) {
	account := set.agencies[name]
	opts := []client.Option{client.WithCredentials(account.ClientID, account.ClientSecret), telemetry.Client()}
	if account.BaseURL+account.TokenURL != "" {
		opts = append(opts, client.WithEndpoints(account.BaseURL, account.TokenURL))
	}
	c, err := client.New(opts...)
	if err != nil {
		return nil, err
	}
	store, err := openStore(ctx, set, name)
	if err != nil {
		return nil, err
	}
	// The archive reports every change, whether an event told of it or catching up found it.
	record := func(ctx context.Context, e *client.Envelope) error {
		return s.leases.reached(ctx, name, e.ID, e.Status)
	}
	signed := archive.New(c, store, archive.WithOnChange(record), archive.WithOnClosed(record),
		archive.WithLogger(slog.With("agency", name)), telemetry.Archive(attribute.String("agency", name)))
	if err := signed.Ready(ctx); err != nil { // one agency's fault must not keep the others from starting
		slog.Error("the agency's leases cannot be archived yet", "agency", name, "error", err)
	}
	return &agency{name, account.APIKey, send.New(c, ledger, send.WithSettleTime(set.settleTime)), signed}, nil
}

type inboxOpener func(webhooks.Dispatcher, ...inbox.Option) (*inbox.Inbox, error)

func openDatabase(ctx context.Context, set settings) (*sql.DB, inboxOpener, error) {
	if set.databaseURL == "" {
		name := filepath.Join(set.dataDir, "leases.db")
		db, err := sql.Open("sqlite", name+"?_pragma=busy_timeout(30000)")
		return db, func(d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
			return inboxsqlite.Open(ctx, filepath.Join(set.dataDir, "inbox.db"), d, opts...)
		}, errors.Join(err, createPrivate(name))
	}
	config, err := pgxpool.ParseConfig(set.databaseURL)
	if err != nil {
		return nil, nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec // which also works behind PgBouncer
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	return stdlib.OpenDBFromPool(pool), func(d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
		return inboxpg.Open(ctx, pool, d, opts...)
	}, nil
}

// openStore gives each agency a folder of its own.
func openStore(ctx context.Context, set settings, name string) (archive.Store, error) {
	if set.bucketURL == "" {
		return archive.Dir(filepath.Join(set.dataDir, "signed", name)), nil
	}
	folder, err := url.JoinPath(set.bucketURL, name)
	if err != nil {
		return nil, errors.New("BUCKET_URL is not a URL")
	}
	return bucket.Open(ctx, folder)
}
