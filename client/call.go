package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

// call carries out r and gives the body of the 2xx answer to decode.
func (c *Client) call(ctx context.Context, r *request, decode func([]byte) error) error {
	ctx, done := c.trace.call(ctx, r.op)
	r.reply, _ = replyBuffers.Get().(*bytes.Buffer)
	defer replyBuffers.Put(r.reply)
	err := c.send(ctx, r)
	if err == nil {
		if err = decode(r.reply.Bytes()); err != nil {
			err = r.inDoubt(fmt.Errorf("cannot read the reply: %w", err))
		}
	}
	if err != nil && r.upload != nil {
		_ = r.upload.rewind() // so that the caller can repeat the call; err says more
	}
	done(r.status, err)
	return failed(r.op, err)
}

func failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("client: %s: %w", op, err)
}

// send makes attempts until one succeeds or another would be unsafe or useless.
func (c *Client) send(ctx context.Context, r *request) error {
	if r.err != nil {
		return r.err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	retrier, renewed := c.newRetrier(r.op), false
	for {
		r.status = 0
		t, err := c.attemptWithToken(ctx, r)
		if err == nil {
			return nil
		}
		answer, _ := errors.AsType[*Error](err)
		expired := t != nil && answer != nil && answer.StatusCode == http.StatusUnauthorized
		if expired || errors.Is(err, errUploadCut) { // which may be a 401 that was never read
			c.tokens.reject(t)
		}
		switch {
		case r.upload != nil && !r.upload.repeatable() && (expired || isRetryable(err)):
			return withContext(ctx, fmt.Errorf("not repeated, because the file's reader cannot go back: %w", err))
		case expired && !renewed:
			renewed = true
			c.trace.retry(ctx, r.op)
		case expired && !answer.foreign:
			return fmt.Errorf("%w: %s", err, c.tokens.advice)
		default:
			if err := retrier.wait(ctx, err); err != nil {
				return err
			}
		}
	}
}

func (c *Client) attemptWithToken(ctx context.Context, r *request) (t *token, err error) {
	if !r.public {
		if t, err = c.tokens.get(ctx); err != nil {
			return nil, err
		}
	}
	return t, c.attempt(ctx, r, t)
}

// attempt sends r once. Its error is marked retryable or in doubt, or is final.
func (c *Client) attempt(ctx context.Context, r *request, t *token) (err error) {
	ctx, dog := watchdog.Watch(ctx, c.stallTimeout)
	defer dog.Stop()
	var conn connection
	req, err := r.build(conn.trace(ctx, r.writes, dog.Cancel), c.baseURL)
	if err != nil {
		return err
	}
	hidden := r.hidden
	if t != nil {
		req.Header.Set("Authorization", "Bearer "+t.value)
		hidden = append(slices.Clip(hidden), t.value)
	}
	if r.upload != nil {
		if err := r.upload.start(req, dog); err != nil {
			return err
		}
		defer func() { err = r.upload.finish(ctx, err) }()
	}

	resp, err := c.api.Do(req)
	if err != nil {
		neverConnected := conn.neverMade(err)
		err = hidden.hideIn(dog.Explain(err))
		if !neverConnected && r.upload != nil && r.upload.abort() {
			return retryUnlessPermanent(fmt.Errorf("%w: %w", errUploadCut, err))
		}
		return r.lost(err, neverConnected)
	}
	defer resp.Body.Close()
	dog.Feed(1)
	if resp.StatusCode/100 != 2 {
		return r.refused(readAPIError(resp, hidden))
	}
	r.status = resp.StatusCode
	err = readReply(resp, r.reply)
	switch {
	case errors.Is(err, errReplyTooLarge):
		return r.inDoubt(err)
	case err != nil:
		return r.lost(hidden.hideIn(dog.Explain(err)), false)
	}
	return nil
}

// lost judges an attempt that got no whole answer.
func (r *request) lost(err error, neverConnected bool) error {
	if r.writes && !neverConnected {
		return retryIf(r.harmless, r.inDoubt(err))
	}
	return retryUnlessPermanent(err)
}

// refused judges an answer other than 2xx.
func (r *request) refused(e *Error) error {
	switch {
	case !r.writes, e.unprocessed():
		return retryIf(e.temporary() || e.foreign, e)
	case e.temporary() && !e.fromService, e.StatusCode >= 500, e.StatusCode == http.StatusFound, e.StatusCode == http.StatusSeeOther:
		return retryIf(r.harmless && e.temporary(), r.inDoubt(e))
	}
	return e
}

// inDoubt marks a failure that may have come after a write took effect.
func (r *request) inDoubt(err error) error {
	if !r.writes {
		return err
	}
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
}
