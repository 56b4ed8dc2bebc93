// Package inboxpg opens an inbox in PostgreSQL, which several replicas can share.
//
// Everything lives in a schema of its own, so an application's own River is untouched.
// Replicas may start at the same moment. Whichever receives an event, one of them
// runs its callback.
package inboxpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// DefaultSchema is where the inbox lives unless [WithSchema] says otherwise.
const DefaultSchema = "bbsign_inbox"

var schemaName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,45}$`) // River allows 46 characters

// WithSchema sets the schema of the inbox. The default is [DefaultSchema]. Applications
// that share a database each need their own. No inbox is created in public, where an
// application's River lives by default.
func WithSchema(name string) inbox.Option {
	return func(c *queue.Config) { c.Schema = name }
}

// Open creates or upgrades the inbox's schema and starts the workers that hand its
// events to d. The context bounds only the opening; the workers run until Close. A schema
// that another program owns is refused; see [inbox.WithName].
//
// The inbox takes the settings of pool, but none of its connections: it opens up to
// four of its own, so that callbacks which exhaust pool cannot delay an answer to
// bb-sign. It leaves out the pool's tracer, which would see payloads. You still own pool.
func Open(ctx context.Context, pool *pgxpool.Pool, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	cfg := configure(opts)
	cfg.Dispatcher = d
	if err := cfg.Complete(); err != nil {
		return nil, err
	}
	db, err := connect(ctx, pool, cfg.Schema)
	if err != nil {
		return nil, err
	}
	if err := db.checkRights(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("inboxpg: opening %s: %w", db.Name(), err), db.Close())
	}
	return queue.As[*inbox.Inbox](queue.NewInbox(ctx, db, cfg))
}

// OpenAdmin opens an inbox that exists, to inspect and mend it. It connects as [Open]
// does. Of the options, only [WithSchema] matters.
func OpenAdmin(ctx context.Context, pool *pgxpool.Pool, opts ...inbox.Option) (*inbox.Admin, error) {
	db, err := connect(ctx, pool, configure(opts).Schema)
	if err != nil {
		return nil, err
	}
	return queue.As[*inbox.Admin](queue.NewAdmin(ctx, db))
}

// Migrate creates or upgrades the inbox's schema, and does not become its owner. An
// administrator runs it before a deploy if the application's role may only read and write
// rows. Of the options, only [WithSchema] matters.
func Migrate(ctx context.Context, pool *pgxpool.Pool, opts ...inbox.Option) error {
	db, err := connect(ctx, pool, configure(opts).Schema)
	if err != nil {
		return err
	}
	if err := errors.Join(store.Migrate(ctx, db), db.Close()); err != nil {
		return fmt.Errorf("inboxpg: migrating %s: %w", db.Name(), err)
	}
	return nil
}

func configure(opts []inbox.Option) queue.Config {
	cfg := queue.Configure(opts)
	cfg.Schema = cmp.Or(cfg.Schema, DefaultSchema)
	return cfg
}

func connect(ctx context.Context, pool *pgxpool.Pool, schema string) (*database, error) {
	switch {
	case !schemaName.MatchString(schema):
		return nil, fmt.Errorf("inboxpg: WithSchema: %q must be 1 to 46 of a-z, 0-9 and _, and not start with a digit", schema)
	case pool == nil:
		return nil, errors.New("inboxpg: the pool is nil")
	}
	db, err := openDatabase(ctx, pool.Config(), schema)
	if err != nil {
		return nil, fmt.Errorf("inboxpg: %w", err)
	}
	return db, nil
}
