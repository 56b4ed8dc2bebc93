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
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// DefaultSchema is where the inbox lives unless [WithSchema] says otherwise.
const DefaultSchema = "bbsign_inbox"

var schemaName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,45}$`) // River allows 46 characters

// WithSchema sets the schema of the inbox. The default is [DefaultSchema]. Inboxes
// with the same schema are replicas that take each other's events, so applications
// that share a database each need their own.
func WithSchema(name string) inbox.Option {
	return func(c *queue.Config) { c.Schema = name }
}

// Open creates or upgrades the inbox's schema and starts the workers that hand its
// events to d. The context bounds only the opening; the workers run until Close.
//
// The inbox takes the settings of pool, but none of its connections: it opens up to
// four of its own, so that callbacks which exhaust pool cannot delay an answer to
// bb-sign. It leaves out the pool's tracer, which would see payloads. You still own pool.
func Open(ctx context.Context, pool *pgxpool.Pool, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	cfg, err := queue.NewConfig(d, opts)
	cfg.Schema = cmp.Or(cfg.Schema, DefaultSchema)
	switch {
	case err != nil:
		return nil, err
	case !schemaName.MatchString(cfg.Schema):
		return nil, fmt.Errorf("inboxpg: WithSchema: %q must be 1 to 46 of a-z, 0-9 and _, and not start with a digit", cfg.Schema)
	case pool == nil:
		return nil, errors.New("inboxpg: the pool is nil")
	}
	db, err := openDatabase(pool.Config(), cfg.Schema)
	if err != nil {
		return nil, fmt.Errorf("inboxpg: %w", err)
	}
	q, err := queue.Open(ctx, db, cfg)
	return (*inbox.Inbox)(q), err
}
