package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

const (
	maxReplyBytes = 64 << 20
	// envelopeBytes is about the least JSON that an envelope takes. Making room for a
	// page at once saves a tenth of the time of decoding it.
	envelopeBytes = 600
)

// fetch calls an operation that returns an object. The object must have the field
// key, so that JSON from something other than bb-sign is not an empty result.
func fetch[T any](ctx context.Context, c *Client, r *request, key string) (*T, error) {
	var result T
	err := c.call(ctx, r, func(body []byte) error {
		if page, ok := any(&result).(*EnvelopePage); ok {
			page.Content = make([]Envelope, 0, len(body)/envelopeBytes)
		}
		if err := jsonx.Unmarshal(body, &result); err != nil {
			return err
		}
		if !jsonx.Present(body, key)[0] {
			return &jsonx.Error{Field: key, Problem: "is missing"}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// fetchList calls an operation that returns an array.
func fetchList[T any](ctx context.Context, c *Client, r *request) ([]T, error) {
	var result []T
	err := c.call(ctx, r, func(body []byte) error {
		if err := jsonx.Unmarshal(body, &result); err != nil {
			return err
		}
		if result == nil {
			return &jsonx.Error{Problem: "is not an array"}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// expectNothing keeps a proxy's page with status 200 from passing for a 204.
func expectNothing(body []byte) error {
	if len(bytes.TrimSpace(body)) > 0 {
		return errors.New("it has a body where bb-sign sends none")
	}
	return nil
}

// replyBuffers spares each call the growing of a buffer. Decoding copies what it keeps.
var replyBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readReply replaces the content of reply with the body of a 2xx answer.
func readReply(resp *http.Response, reply *bytes.Buffer) error {
	reply.Reset()
	n, err := reply.ReadFrom(io.LimitReader(resp.Body, maxReplyBytes+1))
	if n > maxReplyBytes {
		return errReplyTooLarge
	}
	return err
}

var errReplyTooLarge = fmt.Errorf("the reply is over %d MiB", maxReplyBytes>>20)
