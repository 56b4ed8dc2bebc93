package webhooks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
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
//	503  the handler is closed
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h.serve(r)
	h.logFailure(r.Context(), err)
	status := StatusCode(err)
	switch {
	case status == http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case status == http.StatusRequestEntityTooLarge, errors.Is(err, errSignatureTooLarge):
		w.Header().Set("Connection", "close") // or net/http would read on, to reuse it
	}
	w.WriteHeader(status)
}

func (h *Handler) serve(r *http.Request) error {
	if r.Method != http.MethodPost {
		return errMethod
	}
	// Some adapters split a header at its commas.
	signature := strings.Join(r.Header[canonicalSignatureHeader], ",")
	if err := h.checkSizes(len(signature), r.ContentLength); err != nil {
		return err
	}

	body, _ := bodies.Get().(*bodyBuffer)
	defer body.release()
	readErr := body.fill(r.Body, min(h.maxBodyBytes, math.MaxInt64-1)+1)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](readErr); ok {
		return fmt.Errorf("%w: middleware limits it to %d bytes", ErrBodyTooLarge, tooLarge.Limit)
	}
	if readErr != nil && !errors.Is(readErr, http.ErrBodyReadAfterClose) {
		return fmt.Errorf("%w: %w", errUnreadable, readErr)
	}
	size := int64(body.Len())
	if err := h.checkSizes(len(signature), size); err != nil {
		return err
	}

	err := h.receive(r.Context(), signature, body.Bytes())
	consumed := size < r.ContentLength || size == 0 && r.ContentLength < 0
	if consumed && errors.Is(err, ErrSignatureMismatch) {
		return fmt.Errorf("%w: %w", err, ErrBodyConsumed)
	}
	return err
}

// A bodyBuffer grows with the bytes that arrive, never with the length that a
// sender claims.
type bodyBuffer struct {
	bytes.Buffer
	limited io.LimitedReader
}

var bodies = sync.Pool{New: func() any { return new(bodyBuffer) }}

func (b *bodyBuffer) fill(body io.Reader, limit int64) error {
	if body == nil {
		return nil
	}
	b.limited = io.LimitedReader{R: body, N: limit}
	_, err := b.ReadFrom(&b.limited)
	return err
}

func (b *bodyBuffer) release() {
	b.Reset()
	b.limited.R = nil
	bodies.Put(b)
}
