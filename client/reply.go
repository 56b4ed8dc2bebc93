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

const maxReplyBytes = 64 << 20

// decodable is a pointer to a reply's type, which has a generated decoder.
type decodable[T any] interface {
	*T
	decode(*jsonx.Decoder) *jsonx.Error
}

// fetch calls an operation that returns an object.
func fetch[T any, P decodable[T]](ctx context.Context, c *Client, r *request) (*T, error) {
	var result T
	err := c.callAndDecode(ctx, r, func(d *jsonx.Decoder) error {
		fault := P(&result).decode(d)
		if fault == nil {
			return nil
		}
		if e, ok := any(&result).(*Envelope); ok && e.ID != "" {
			return e.unreadable(fault)
		}
		return fault
	})
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// fetchList calls an operation that returns an array.
func fetchList[T any, P decodable[T]](ctx context.Context, c *Client, r *request) ([]T, error) {
	var result []T
	err := c.callAndDecode(ctx, r, func(d *jsonx.Decoder) error {
		if fault := jsonx.List(&result, d, func(item *T, d *jsonx.Decoder) *jsonx.Error { return P(item).decode(d) }); fault != nil {
			return fault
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

func (c *Client) callAndDecode(ctx context.Context, r *request, decode func(*jsonx.Decoder) error) error {
	return c.call(ctx, r, func(body []byte) error {
		d := jsonx.NewDecoder(body)
		fault := decode(d)
		skips, err := d.Finish()
		if err != nil {
			return err
		}
		if fault != nil {
			return fault
		}
		if len(skips) > 0 {
			var skipped []string
			for _, skip := range skips[:min(len(skips), maxSkipsLogged)] {
				skipped = append(skipped, skip.Field)
			}
			c.logger().WarnContext(ctx, "bb-sign reply has parts that cannot be read", "operation", r.op, "skipped", skipped)
		}
		return nil
	})
}

const maxSkipsLogged = 20

// decodeItems reads the page's content, and sets aside each envelope that has a fault.
func (p *EnvelopePage) decodeItems(d *jsonx.Decoder) *jsonx.Error {
	p.Unreadable = nil
	return jsonx.List(&p.Content, d, func(e *Envelope, d *jsonx.Decoder) *jsonx.Error {
		fault := e.decode(d)
		if fault == nil {
			return nil
		}
		p.Unreadable = append(p.Unreadable, e.unreadable(fault))
		return jsonx.Drop
	})
}

// withUnreadable gives a page an error if it is not whole, so that no caller can miss that.
func withUnreadable(page *EnvelopePage, err error) (*EnvelopePage, error) {
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, unreadable := range page.Unreadable {
		errs = append(errs, unreadable)
	}
	return page, failed("ListEnvelopes", errors.Join(errs...))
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
