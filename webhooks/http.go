package webhooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

var canonicalSignatureHeader = http.CanonicalHeaderKey(SignatureHeader)

// ServeHTTP answers with a status and no body, so that a forger learns nothing;
// the cause of a refusal is in the log. It needs the request's body unread.
//
//	200  handled, a repeat of a handled event, or no callback for the type
//	400  signed, but not a JSON object with an id and a type
//	401  signature missing, malformed, over 8 KiB, stale or wrong
//	405  not POST
//	413  body over the limit
//	500  the callback failed or panicked, or wants an event that is malformed
//	503  the handler is closed, or a tenant's secrets could not be looked up
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h.observe(h.contextOf(r), func(ctx context.Context) Result { return h.serve(ctx, w, r) })
	w.WriteHeader(StatusCode(err))
}

func (h *Handler) serve(ctx context.Context, w http.ResponseWriter, r *http.Request) Result {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return refuseUnread(w, errMethod)
	}
	// Some adapters split a header at its commas.
	signature, now := strings.Join(r.Header[canonicalSignatureHeader], ","), h.now()
	header, err := h.admit(signature, r.ContentLength, now, make([]mac, 0, 2))
	if err != nil {
		return refuseUnread(w, err)
	}
	body, _ := bodies.Get().(*bodyBuffer)
	defer bodies.Put(body)
	if err := h.readBody(body, r.Body); err != nil {
		return refuseUnread(w, err)
	}

	result := h.receive(ctx, &header, body.bytes, now)
	if result.Err != nil && result.Event == nil {
		result.Err = withLikelyCause(result.Err, r, int64(len(body.bytes)))
	}
	return result
}

// refuseUnread closes the connection, or net/http would wait for the rest of the body
// before it answers.
func refuseUnread(w http.ResponseWriter, err error) Result {
	w.Header().Set("Connection", "close")
	return Result{Err: err}
}

func (h *Handler) readBody(into *bodyBuffer, body io.Reader) error {
	err := into.fill(body, int(min(h.maxBodyBytes, math.MaxInt-1))+1)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("%w: middleware limits it to %d bytes", ErrBodyTooLarge, tooLarge.Limit)
	}
	if err != nil && !errors.Is(err, http.ErrBodyReadAfterClose) {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return h.checkSize(int64(len(into.bytes)))
}

// withLikelyCause adds what the request shows about why its body was no good.
func withLikelyCause(err error, r *http.Request, size int64) error {
	encoding := r.Header.Get("Content-Encoding")
	switch mismatch := errors.Is(err, ErrSignatureMismatch); {
	case mismatch && (size < r.ContentLength || size == 0 && r.ContentLength < 0):
		return fmt.Errorf("%w: %w", err, ErrBodyConsumed)
	case (mismatch || errors.Is(err, events.ErrNotEvent)) && encoding != "" && !strings.EqualFold(encoding, "identity"):
		return fmt.Errorf("%w: the body has Content-Encoding %.20q, probably from a proxy, and must arrive as bb-sign sent it", err, encoding)
	}
	return err
}

// A bodyBuffer grows with the bytes that arrive, never with the length that a
// sender claims. Unlike a bytes.Buffer, it does not double past its limit.
type bodyBuffer struct{ bytes []byte }

var bodies = sync.Pool{New: func() any { return new(bodyBuffer) }}

// fill replaces the content with up to limit bytes of body.
func (b *bodyBuffer) fill(body io.Reader, limit int) error {
	b.bytes = b.bytes[:0]
	for body != nil && len(b.bytes) < limit {
		size := len(b.bytes)
		if size == cap(b.bytes) {
			b.bytes = append(make([]byte, 0, min(2*size+2048, limit)), b.bytes...)
		}
		n, err := body.Read(b.bytes[size:min(cap(b.bytes), limit)])
		if b.bytes = b.bytes[:size+n]; err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}
