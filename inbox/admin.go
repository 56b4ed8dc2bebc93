package inbox

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// ErrClosed is returned by the methods of an inbox or an admin on which Close was called.
var ErrClosed = errors.New("inbox: closed")

// An Admin inspects and mends an inbox from outside, while its application runs or not.
// It runs no event, changes no table and does not become the store's owner. Get one from
// inboxsqlite.OpenAdmin or inboxpg.OpenAdmin. It is safe for concurrent use.
type Admin struct{ operator }

func newAdmin(ctx context.Context, db store.Database) (queue.Public, error) {
	if err := store.Check(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("inbox: opening %s: %w", db.Name(), err), db.Close())
	}
	return &Admin{operator{db: db, wake: func(string) {}}}, nil
}

// Close releases the database. It can be called more than once.
func (a *Admin) Close(context.Context) error {
	if a.closed.Swap(true) {
		return nil
	}
	return a.db.Close()
}

// An operator has the methods that an [Inbox] and an [Admin] share.
type operator struct {
	db     store.Database
	wake   func(queue string)
	closed atomic.Bool
}

// use runs one operation on an open store, and names it in its error.
func (o *operator) use(doing string, operation func() error) error {
	if o.closed.Load() {
		return ErrClosed
	}
	switch err := operation(); {
	case err == nil:
		return nil
	case o.closed.Load():
		return ErrClosed
	default:
		return fmt.Errorf("inbox: %s: %w", doing, err)
	}
}

func (o *operator) jobs() string { return o.db.Dialect().Table(store.JobTable) }

// micros is SQL for the time in a column, in Unix microseconds, or 0 if it has none.
func (o *operator) micros(column string) string {
	return "coalesce(" + fmt.Sprintf(o.db.Dialect().Micros, column) + ", 0)"
}
