package queue

import (
	"context"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// Package inbox sets these when it is initialised. They let inboxsqlite and inboxpg
// make its types, with no function in its API that only they could call.
var (
	// Defaults returns the configuration that options then change.
	Defaults func() Config
	// NewInbox returns an *inbox.Inbox, and NewAdmin an *inbox.Admin. Each owns the
	// database from then on, even if it fails.
	NewInbox func(context.Context, store.Database, Config) (Public, error)
	NewAdmin func(context.Context, store.Database) (Public, error)
)

// Public is an *inbox.Inbox or an *inbox.Admin.
type Public interface{ Close(context.Context) error }

// As gives the result of NewInbox or NewAdmin its type.
func As[T Public](p Public, err error) (T, error) {
	typed, _ := p.(T) // nil after an error
	return typed, err
}

// Configure applies opts to the defaults.
func Configure[Option ~func(*Config)](opts []Option) Config {
	cfg := Defaults()
	for _, opt := range opts {
		opt(&cfg)
	}
	return cfg
}
