package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// longestWait is the most that a call sits out. A longer Retry-After is left to the
// caller, in [Error.RetryAfter].
const longestWait = 2 * time.Minute

// retryable marks a failure after which it is both safe and useful to try again.
type retryable struct{ error }

func (r retryable) Unwrap() error { return r.error }

func isRetryable(err error) bool {
	_, ok := errors.AsType[retryable](err)
	return ok
}

func retryIf(safe bool, err error) error {
	if safe {
		return retryable{err}
	}
	return err
}

// retryUnlessPermanent marks a network error, unless only a change of settings can mend it.
func retryUnlessPermanent(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return retryIf(!untrusted && !errors.Is(err, http.ErrSchemeMismatch), err)
}

// A retrier paces the attempts of one call.
type retrier struct {
	c       *Client
	op      string
	retries int
	waits   backoff.ExponentialBackOff
}

func (c *Client) newRetrier(op string) retrier {
	return retrier{c: c, op: op, waits: backoff.ExponentialBackOff{
		InitialInterval: 400 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 10 * time.Second,
	}}
}

// wait returns nil when it is time for another attempt, or else the call's error.
func (r *retrier) wait(ctx context.Context, err error) error {
	if ctx.Err() != nil || !isRetryable(err) || r.retries >= r.c.maxRetries {
		return withContext(ctx, err)
	}
	pause := r.waits.NextBackOff()
	if answer, ok := errors.AsType[*Error](err); ok {
		if answer.RetryAfter > longestWait {
			return err
		}
		if answer.RetryAfter > 0 {
			pause = answer.RetryAfter + min(pause, answer.RetryAfter)/4 // never sooner than asked, nor all at once
		}
	}
	r.retries++
	r.c.trace.retry(ctx, r.op)
	r.c.logger().DebugContext(ctx, "bb-sign call will be repeated", "operation", r.op, "retry", r.retries, "wait", pause, "error", err.Error())
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return withContext(ctx, err)
	}
}

// withContext adds the end of ctx, if it has ended, to the last failure.
func withContext(ctx context.Context, err error) error {
	if ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("%w, after: %w", ctx.Err(), err)
}
