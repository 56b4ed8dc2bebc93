package inboxpg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
)

// beginDurable begins a transaction whose commit waits for the disk, whatever the
// session's default. Every value but off already does, so those are left alone. It is
// set for each transaction because a pooler does not keep a session's settings.
const beginDurable = `BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

// durableDriver makes River begin its transactions with beginDurable.
type durableDriver struct {
	riverdriver.Driver[pgx.Tx]
	pool *pgxpool.Pool
}

func (d durableDriver) GetExecutor() riverdriver.Executor {
	return durableExecutor{d.Driver.GetExecutor(), d}
}

type durableExecutor struct {
	riverdriver.Executor
	driver durableDriver
}

func (e durableExecutor) Begin(ctx context.Context) (riverdriver.ExecutorTx, error) {
	tx, err := e.driver.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: beginDurable})
	if err != nil {
		return nil, err
	}
	return e.driver.UnwrapExecutor(tx), nil
}
