package webhooks

import (
	"errors"
	"net/http"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// The reasons for which a delivery is refused. Test for them with [errors.Is].
var (
	ErrSignatureMissing   = errors.New("webhooks: no " + SignatureHeader + " header")
	ErrSignatureMalformed = errors.New("webhooks: malformed signature header")
	ErrSignatureStale     = errors.New("webhooks: signature outside the time window")
	ErrSignatureMismatch  = errors.New("webhooks: signature does not match the body and secret")
	// ErrBodyConsumed comes with ErrSignatureMismatch when the body was gone on arrival.
	ErrBodyConsumed = errors.New("the body had already been read, probably by middleware")
	ErrBodyTooLarge = errors.New("webhooks: body too large")
	ErrClosed       = errors.New("webhooks: handler closed")
	// ErrSecretLookup wraps an error from the function given to [NewTenantHandler].
	ErrSecretLookup = errors.New("webhooks: cannot look up the tenant's secrets")
	// ErrDispatch wraps the error or the panic of a callback.
	ErrDispatch = errors.New("webhooks: event not handled")
	// ErrPanic comes with ErrDispatch. The error's text has the value and the stack.
	ErrPanic = callback.ErrPanic
)

// The reasons for which a secret cannot be used.
var (
	ErrSecretEmpty  = errors.New("webhooks: the secret is empty: use the one that bb-sign showed when the webhook was created")
	ErrSecretQuoted = errors.New("webhooks: the secret has a quote at one end only: remove it where it is set")
)

var (
	errMethod     = errors.New("webhooks: method is not POST")
	errUnreadable = errors.New("webhooks: cannot read the body")
)

// statuses is in order of precedence: whatever a callback's error wraps, it is a 500.
var statuses = []struct {
	cause  error
	status int
}{
	{ErrDispatch, http.StatusInternalServerError},
	{ErrSecretLookup, http.StatusServiceUnavailable},
	{ErrSignatureMissing, http.StatusUnauthorized},
	{ErrSignatureMalformed, http.StatusUnauthorized},
	{ErrSignatureStale, http.StatusUnauthorized},
	{ErrSignatureMismatch, http.StatusUnauthorized},
	{ErrBodyTooLarge, http.StatusRequestEntityTooLarge},
	{ErrClosed, http.StatusServiceUnavailable},
	{events.ErrNotEvent, http.StatusBadRequest},
	{errUnreadable, http.StatusBadRequest},
	{errMethod, http.StatusMethodNotAllowed},
}

// StatusCode returns the HTTP status that answers the result of [Handler.Receive]
// or [Parse]: 200 for nil, and 500 for an error that it does not know.
func StatusCode(err error) int {
	if err == nil {
		return http.StatusOK
	}
	for _, s := range statuses {
		if errors.Is(err, s.cause) {
			return s.status
		}
	}
	return http.StatusInternalServerError
}
