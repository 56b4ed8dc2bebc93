package client

import (
	"context"
	"errors"
	"net"
	"net/http/httptrace"
	"sync/atomic"
)

var errReplay = errors.New("the server reset the request")

// A connection follows what net/http does with one attempt.
type connection struct{ sought, made, sentOverHTTP2 atomic.Bool }

// trace also stops a write that net/http is about to send again by itself, as it does
// after some HTTP/2 resets that do not promise that nothing happened.
func (c *connection) trace(ctx context.Context, writes bool, abort context.CancelCauseFunc) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { c.sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) {
			c.made.Store(true)
			if writes && c.sentOverHTTP2.Load() {
				abort(errReplay)
			}
		},
		WroteHeaderField: func(name string, _ []string) {
			if name == ":method" {
				c.sentOverHTTP2.Store(true)
			}
		},
	})
}

// neverMade needs evidence, because a custom transport may not report at all.
func (c *connection) neverMade(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return !c.made.Load() && (c.sought.Load() || ok && op.Op == "dial")
}
