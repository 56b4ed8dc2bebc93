package client

import (
	"context"
	"errors"
)

// A Trace is a set of hooks into a client's work, for traces and metrics; package
// otelbbsign makes one. Any may be nil, and they are called concurrently.
//
// An operation is one of a fixed set of names: that of the method, such as "GetEnvelope"
// or "DownloadSigned", or "Token" for getting a token. No hook is given a URL, a secret,
// a token or a link. An error's text may quote bb-sign, and so a person's name.
type Trace struct {
	// Call begins an operation, with all its attempts, whose requests get the returned
	// context. The returned function gets the outcome, with an HTTP status of 0 if the
	// last attempt had no answer.
	Call func(ctx context.Context, operation string) (context.Context, func(status int, err error))
	// Retry announces each attempt after an operation's first.
	Retry func(ctx context.Context, operation string)
}

// WithTrace sets hooks. By default there are none.
func WithTrace(t Trace) Option {
	return func(s *settings) { s.trace = t }
}

// call returns a function that takes the status of the answer, if that was a 2xx. Any
// other status is in the error.
func (t Trace) call(ctx context.Context, op string) (context.Context, func(status int, err error)) {
	if t.Call == nil {
		return ctx, func(int, error) {}
	}
	ctx, done := t.Call(ctx, op)
	return ctx, func(status int, err error) {
		if answer, ok := errors.AsType[*Error](err); ok {
			status = answer.StatusCode
		}
		done(status, err)
	}
}

func (t Trace) retry(ctx context.Context, op string) {
	if t.Retry != nil {
		t.Retry(ctx, op)
	}
}
