package wire

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"
)

// A Refusal is an answer other than 2xx.
type Refusal struct {
	Status     int
	Code       ErrorCode // without one the answer has no body
	Message    string
	RetryAfter time.Duration
	Quota      *QuotaViolation
}

// Refuse returns a refusal with a formatted message.
func Refuse(status int, code ErrorCode, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the refusal of a request that is wrong in itself.
func Invalid(format string, args ...any) *Refusal {
	return Refuse(http.StatusBadRequest, ErrorCodeValidationFailed, format, args...)
}

// NotFound returns the refusal of a request for something that does not exist.
func NotFound(format string, args ...any) *Refusal {
	return Refuse(http.StatusNotFound, ErrorCodeNotFound, format, args...)
}

func (e *Refusal) Error() string { return e.Message }

// Send writes the refusal as the answer to r.
func (e *Refusal) Send(w http.ResponseWriter, r *http.Request, now time.Time) {
	if e.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
	}
	if e.Code == "" {
		w.WriteHeader(e.Status)
		return
	}
	jsonReply(e.Status, ErrorResponse{
		Status:    int32(e.Status),
		Error:     http.StatusText(e.Status),
		Code:      string(e.Code),
		Message:   e.Message,
		Path:      r.URL.Path,
		Timestamp: now,
		TraceID:   new(uuid.NewString()),
		Quota:     e.Quota,
	}).Send(w)
}
