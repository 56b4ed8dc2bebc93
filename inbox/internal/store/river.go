package store

import (
	"context"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

// River does not promise that package riverdriver stays as it is, so only this file
// imports it.

// River makes River's objects for one database, whatever its type of transaction.
type River struct {
	NewClient   func(*river.Config) (Client, error)
	NewMigrator func(*rivermigrate.Config) (Migrator, error)
}

// A Client is a [river.Client].
type Client interface {
	Insert(context.Context, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	Start(context.Context) error
	Stop(context.Context) error
}

// A Migrator is a [rivermigrate.Migrator].
type Migrator interface {
	Migrate(context.Context, rivermigrate.Direction, *rivermigrate.MigrateOpts) (*rivermigrate.MigrateResult, error)
	Validate(context.Context, *rivermigrate.ValidateOpts) (*rivermigrate.ValidateResult, error)
}

// RiverOn returns River for the database of driver.
func RiverOn[Tx any](driver riverdriver.Driver[Tx]) River {
	return River{
		NewClient:   func(c *river.Config) (Client, error) { return river.NewClient(noListener[Tx]{driver}, c) },
		NewMigrator: func(c *rivermigrate.Config) (Migrator, error) { return rivermigrate.New(driver, c) },
	}
}

// noListener is the inbox's one override of River. With no listener, River wakes this
// process's workers directly after an insert. Notifications would be slower: SQLite
// polls for them, and a pooler in front of PostgreSQL drops them.
//
// A River that ignores the override still runs every event, at the next poll.
type noListener[Tx any] struct{ riverdriver.Driver[Tx] }

func (noListener[Tx]) SupportsListener() bool { return false }
