package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Conditions to test for with [errors.Is].
var (
	// ErrNotFound is also bb-sign's answer for what the credential may not read.
	ErrNotFound = errors.New("not found")
	// ErrUnauthorized means that the credentials are missing or wrong.
	ErrUnauthorized = errors.New("no valid credentials")
	// ErrNotPermitted means that the credential's role is too low.
	ErrNotPermitted = errors.New("the credential's role does not permit this")
	// ErrOutcomeUnknown means that a write may or may not have taken effect. Find
	// out before you repeat it.
	ErrOutcomeUnknown = errors.New("outcome unknown: bb-sign may have carried out the request")
	// ErrNotReady means that a signed copy or a certificate does not exist, or not yet.
	ErrNotReady = errors.New("the file is not ready")
	// ErrArchived means that a file needs a restore, or that one is running.
	ErrArchived = errors.New("the file is archived and must be restored first")
	// ErrDeleted means that a file is past its retention.
	ErrDeleted = errors.New("bb-sign has deleted the file")
	// ErrHashMismatch means that downloaded bytes are not those that bb-sign vouched for.
	ErrHashMismatch = errors.New("the file does not have the expected SHA-256")
	// ErrInvalidArgument means that a call was refused here, and bb-sign did nothing.
	ErrInvalidArgument = errors.New("invalid argument")
)

// Error is an answer other than 2xx, from the API, the token endpoint, file storage
// or a proxy. Only bb-sign's own answers match [ErrNotFound] and the like, so branch
// on those and not on StatusCode.
type Error struct {
	StatusCode int
	// Code is what to branch on. It is empty if the answer had none.
	Code ErrorCode
	// Message is bb-sign's text, or the start of a body that is not bb-sign's.
	Message string
	// TraceID is the id to quote to bb-sign's support.
	TraceID string
	// RetryAfter is the wait that the answer asked for, or 0.
	RetryAfter time.Duration
	// Quota comes with [ErrorCodeQuotaExceeded].
	Quota *QuotaViolation

	origin origin
	// fromService tells bb-sign's own refusals from those of a proxy before it.
	fromService bool
	// foreign marks a 401, 403 or 404 that is not in bb-sign's form, such as a proxy's
	// page. It says nothing about the credential or the envelope.
	foreign bool
}

type origin int

const (
	fromAPI origin = iota
	fromTokenEndpoint
	fromStorage
)

func (e *Error) Error() string {
	var b strings.Builder
	who := [...]string{"the API", "the token endpoint", "file storage"}[e.origin]
	fmt.Fprintf(&b, "%s answered %d ", who, e.StatusCode)
	b.WriteString(cmp.Or(string(e.Code), http.StatusText(e.StatusCode)))
	if e.Message != "" {
		b.WriteString(": " + e.Message)
	}
	if q := e.Quota; q != nil {
		fmt.Fprintf(&b, " (quota %q: %d of %d)", q.Dimension, q.Current, q.Limit)
	}
	if e.TraceID != "" {
		fmt.Fprintf(&b, " (trace %s)", e.TraceID)
	}
	switch {
	case e.foreign:
		b.WriteString(" (that is not how bb-sign answers: check the URL, and any proxy on the way)")
	case e.Is(ErrNotPermitted):
		b.WriteString(": " + ErrNotPermitted.Error())
	}
	return b.String()
}

// Is matches the answer to this package's conditions.
func (e *Error) Is(target error) bool {
	switch {
	case e.foreign, e.origin == fromStorage:
		return false
	case e.origin == fromTokenEndpoint:
		return target == ErrUnauthorized && (e.StatusCode == http.StatusUnauthorized || e.Code == "invalid_client" || e.Code == "unauthorized_client")
	}
	switch target {
	case ErrUnauthorized:
		return e.StatusCode == http.StatusUnauthorized
	case ErrNotPermitted:
		return e.StatusCode == http.StatusForbidden
	case ErrNotFound:
		return e.StatusCode == http.StatusNotFound
	case ErrDeleted:
		return e.Code == ErrorCodeDocumentDeleted
	case ErrNotReady:
		return e.Code == ErrorCodeEnvelopeNotCompleted || e.Code == ErrorCodeEvidenceNotAvailable || e.Code == ErrorCodeDocumentNotSigned
	}
	return false
}

// judgesTheCaller reports whether the status is one that callers take for a final word
// on their credential or on what they asked for.
func (e *Error) judgesTheCaller() bool {
	return e.StatusCode == http.StatusUnauthorized || e.StatusCode == http.StatusForbidden || e.StatusCode == http.StatusNotFound
}

// temporary reports whether the same request may soon succeed.
func (e *Error) temporary() bool {
	if e.Code == ErrorCodeQuotaExceeded || e.Code == ErrorCodeRestoreLimitReached {
		return false
	}
	return e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests || e.StatusCode >= 500
}

// unprocessed reports whether bb-sign promises that it did nothing.
func (e *Error) unprocessed() bool {
	return e.fromService && (e.StatusCode == http.StatusTooManyRequests || e.StatusCode == http.StatusServiceUnavailable)
}

const maxErrorBodyBytes = 64 << 10

func newError(from origin, resp *http.Response) *Error {
	return &Error{StatusCode: resp.StatusCode, RetryAfter: retryAfter(resp.Header.Get("Retry-After")), origin: from}
}

func readAPIError(resp *http.Response, hidden secrets) *Error {
	e := newError(fromAPI, resp)
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBodyBytes)) // the status stands even if the body is cut
	var reply struct {
		errorResponse
		Timestamp json.RawMessage `json:"timestamp"` // unused, so its form must not cost us the code
	}
	if json.Unmarshal(body, &reply) == nil && reply.Code != "" {
		e.Code, e.Quota = ErrorCode(hidden.clean(reply.Code)), reply.Quota
		e.Message, e.TraceID = hidden.clean(reply.Message), hidden.clean(reply.TraceID)
		// Gateways have JSON errors too, and two of bb-sign's codes are just names of a status.
		distinctive := e.Code.known() && e.Code != ErrorCodeServiceUnavailable && e.Code != ErrorCodeNotFound
		e.fromService = distinctive || int(reply.Status) == e.StatusCode && (e.Code.known() || reply.Path != "")
	} else {
		e.Message = hidden.clean(string(body))
	}
	// bb-sign's 401 and 403 have no body, and its 404 always has one.
	bare := len(body) == 0 && e.StatusCode != http.StatusNotFound
	e.foreign = e.judgesTheCaller() && !e.fromService && !bare
	return e
}

// retryAfter reads either form of the header: seconds, or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
