package inboxpg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// suitPooler changes a query mode that expects a statement to be on the same server
// connection later, if the server is behind a pooler, which does not promise that.
func suitPooler(ctx context.Context, config *pgxpool.Config) error {
	conn := config.ConnConfig
	if mode := conn.DefaultQueryExecMode; mode != pgx.QueryExecModeCacheStatement && mode != pgx.QueryExecModeDescribeExec {
		return nil
	}
	unprepared := config.Copy()
	unprepared.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	unprepared.ConnConfig.DescriptionCacheCapacity = max(conn.DescriptionCacheCapacity, 128)
	pooled, err := isPooled(ctx, unprepared.Copy())
	if pooled {
		*config = *unprepared
	}
	return err
}

// isPooled compares the process id that a connection is told with that of the process
// which serves it. A pooler makes the first up, since no one process is the connection's.
func isPooled(ctx context.Context, config *pgxpool.Config) (pooled bool, err error) {
	pool, err := pgxpool.NewWithConfig(ctx, config) // for its hooks, which may supply a password
	if err != nil {
		return false, err
	}
	defer pool.Close()
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return conn.QueryRow(ctx, "SELECT pg_backend_pid() <> $1::bigint", conn.Conn().PgConn().PID()).Scan(&pooled)
	})
	return pooled, err
}
