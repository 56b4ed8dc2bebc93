// Package inboxsqlite opens an inbox that lives in one SQLite file. It needs no server
// and no cgo.
//
// Put the file on a local disk that outlives a deploy. Processes on one machine can
// share it; for replicas on several machines use package inboxpg.
package inboxsqlite

import (
	"context"
	"errors"
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Open creates or upgrades the inbox at path and starts the workers that hand its
// events to d. The context bounds only the opening; the workers run until Close.
//
// The path is a plain file name, not a URI. Its folder must exist, so that a volume
// that was not mounted is noticed. The file, and those beside it that end in -wal,
// -shm and -lock, are made private to their owner; on Windows they have the
// permissions of the folder.
func Open(ctx context.Context, path string, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	cfg, err := queue.NewConfig(d, opts)
	if err != nil {
		return nil, err
	}
	if cfg.Schema != "" {
		return nil, errors.New("inboxsqlite: WithSchema is for PostgreSQL: give each inbox its own file")
	}
	db, err := openDatabase(path)
	if err != nil {
		return nil, fmt.Errorf("inboxsqlite: %w", err)
	}
	q, err := queue.Open(ctx, db, cfg)
	return (*inbox.Inbox)(q), err
}
