package inboxsqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
)

// maxStatements is well over the number of queries that River repeats. It bounds those
// whose text varies.
const maxStatements = 64

// A reusingConnector makes connections that compile each query once. River prepares
// none, and compiling them again for each event would take half of SQLite's time.
type reusingConnector struct{ driver.Connector }

// sqliteConn is what database/sql uses of a SQLite connection.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtQueryContext
}

func (c reusingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := narrow[sqliteConn](c.Connector.Connect(ctx))
	if err != nil {
		return nil, err
	}
	return &reusingConn{conn, map[string]statement{}}, nil
}

// A reusingConn needs no lock, since database/sql makes one call on it at a time.
type reusingConn struct {
	sqliteConn
	idle map[string]statement // by query; a statement is taken out while its rows are open
}

func (c *reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	stmt, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(ctx, args)
	if err != nil {
		return nil, errors.Join(err, stmt.Close())
	}
	return returningRows{rows, func() error { return c.put(query, stmt) }}, nil
}

func (c *reusingConn) take(ctx context.Context, query string) (statement, error) {
	if stmt, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return stmt, nil
	}
	return narrow[statement](c.PrepareContext(ctx, query))
}

func (c *reusingConn) put(query string, stmt statement) (err error) {
	if _, taken := c.idle[query]; taken || len(c.idle) == maxStatements {
		err = c.closeIdle()
	}
	c.idle[query] = stmt
	return err
}

func (c *reusingConn) closeIdle() (err error) {
	for _, stmt := range c.idle {
		err = errors.Join(err, stmt.Close())
	}
	clear(c.idle)
	return err
}

func (c *reusingConn) Close() error {
	return errors.Join(c.closeIdle(), c.sqliteConn.Close())
}

// returningRows give their statement back when they close.
type returningRows struct {
	driver.Rows
	giveBack func() error
}

func (r returningRows) Close() error {
	return errors.Join(r.Rows.Close(), r.giveBack())
}

// narrow passes on the result of a driver's call as the richer interface that it has.
func narrow[T any](value io.Closer, err error) (T, error) {
	narrowed, ok := value.(T)
	if err == nil && !ok {
		err = errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method that the inbox needs", value), value.Close())
	}
	return narrowed, err
}
