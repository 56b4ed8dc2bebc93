package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

func inboxCommand() *cobra.Command {
	cmd := group("inbox", "Inspect an inbox, and retry, replay or discard its events",
		inboxStatsCommand(), inboxListCommand(), inboxShowCommand(),
		inboxRetryCommand(), inboxReplayCommand(), inboxDiscardCommand(), inboxMigrateCommand())
	cmd.Long = cmd.Short + `.

STORE is one of:
  /data/inbox.db                 a SQLite file
  postgres://app@db/contracts    PostgreSQL, with the password in PGPASSWORD or ~/.pgpass
  env:DATABASE_URL               either, read from a variable; this URL may hold a password

The application can keep running. Callbacks run only there, never in this command.`
	cmd.Example = `  bbsign inbox stats /data/inbox.db
  bbsign inbox list env:DATABASE_URL --state retrying
  bbsign inbox retry env:DATABASE_URL --all`
	cmd.PersistentFlags().String("schema", inboxpg.DefaultSchema, "the `NAME` of the inbox's schema, on PostgreSQL")
	return cmd
}

func inboxMigrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "migrate STORE",
		Short:   "Create or upgrade a PostgreSQL inbox, for an application whose role may not",
		Example: "  bbsign inbox migrate postgres://admin@db/contracts",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := findInbox(cmd, args[0])
			if err != nil {
				return err
			}
			if store.pool == nil {
				return errors.New("migrate is for PostgreSQL: a SQLite file is migrated when its application opens it")
			}
			defer store.pool.Close()
			if err := inboxpg.Migrate(cmd.Context(), store.pool, inboxpg.WithSchema(store.schema)); err != nil {
				return err
			}
			return show(cmd, map[string]string{"schema": store.schema}, row("Schema "+store.schema+" is up to date."))
		},
	}
	jsonFlag(cmd)
	return cmd
}

// withAdmin makes a command's function from one that needs the inbox named by its first argument.
func withAdmin(run func(cmd *cobra.Command, admin *inbox.Admin, ids []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		store, err := findInbox(cmd, args[0])
		if err != nil {
			return err
		}
		admin, err := store.openAdmin(cmd.Context())
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, admin, args[1:]), admin.Close(cmd.Context()))
	}
}

// An inboxStore is a file, or a schema and a pool that has not connected.
type inboxStore struct {
	path, schema string
	pool         *pgxpool.Pool
}

var (
	postgresScheme = regexp.MustCompile(`^(?i)postgres(ql)?://`)
	inlinePassword = regexp.MustCompile(`(?is)://[^/]*:.*@|password\s*=`)
)

// findInbox reads STORE. Its errors never repeat a URL, which may hold a password.
func findInbox(cmd *cobra.Command, typed string) (store inboxStore, err error) {
	place := typed
	if name, ok := strings.CutPrefix(typed, "env:"); ok && !strings.ContainsAny(name, ":=") {
		if place, err = setting.Tidy(os.Getenv(name)); err != nil {
			return store, fmt.Errorf("%s %w", name, err)
		} else if place == "" {
			return store, fmt.Errorf("%s is not set", name)
		}
	} else if inlinePassword.MatchString(typed) {
		return store, errors.New("other users can read a password on the command line: put it in PGPASSWORD, or put the whole URL in a variable and pass env:NAME")
	}
	switch url := strings.TrimSpace(place); {
	case postgresScheme.MatchString(url):
		if store.schema, _ = cmd.Flags().GetString("schema"); store.schema == "" { // which WithSchema takes for the default
			return store, errors.New("--schema is empty")
		}
		if store.pool, err = pgxpool.New(cmd.Context(), postgresScheme.ReplaceAllString(url, "postgres://")); err != nil {
			return store, errors.New("the PostgreSQL URL or a PG variable cannot be read: write postgres://USER@HOST:PORT/DATABASE, and percent-encode other characters")
		}
	case strings.Contains(url, "://") || inlinePassword.MatchString(url):
		return store, errors.New("the store must be a file's path, or a URL that starts with postgres://")
	case cmd.Flags().Changed("schema"):
		return store, errors.New("--schema is for PostgreSQL, and the store is a file")
	default:
		store.path = place
	}
	return store, nil
}

func (s inboxStore) openAdmin(ctx context.Context) (*inbox.Admin, error) {
	if s.pool == nil {
		return inboxsqlite.OpenAdmin(ctx, s.path)
	}
	defer s.pool.Close() // the admin takes only its settings
	return inboxpg.OpenAdmin(ctx, s.pool, inboxpg.WithSchema(s.schema))
}
