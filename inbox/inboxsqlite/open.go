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
// events to d. The context bounds only the opening; the workers run until Close. A file
// that another program owns is refused; see [inbox.WithName].
//
// The path is a plain file name, not a URI. Its folder must exist, so that a volume
// that was not mounted is noticed. The file, and those beside it that end in -wal,
// -shm and -lock, are made private to their owner, unless that is another user. On
// Windows they have the permissions of the folder.
func Open(ctx context.Context, path string, d webhooks.Dispatcher, opts ...inbox.Option) (*inbox.Inbox, error) {
	cfg := queue.Configure(opts)
	cfg.Dispatcher = d
	if err := cfg.Complete(); err != nil {
		return nil, err
	}
	if cfg.Schema != "" {
		return nil, errors.New("inboxsqlite: WithSchema is for PostgreSQL: give each inbox its own file")
	}
	path, err := prepareFiles(path)
	if err != nil {
		return nil, fmt.Errorf("inboxsqlite: %w", err)
	}
	db, err := openDatabase(ctx, path, true)
	if err != nil {
		return nil, err
	}
	return queue.As[*inbox.Inbox](queue.NewInbox(ctx, db, cfg))
}

// OpenAdmin opens the inbox at path, to inspect and mend it. The file must exist, and
// keeps its permissions.
func OpenAdmin(ctx context.Context, path string) (*inbox.Admin, error) {
	path, err := findFile(path)
	if err != nil {
		return nil, fmt.Errorf("inboxsqlite: %w", err)
	}
	db, err := openDatabase(ctx, path, false)
	if err != nil {
		return nil, err
	}
	return queue.As[*inbox.Admin](queue.NewAdmin(ctx, db))
}
