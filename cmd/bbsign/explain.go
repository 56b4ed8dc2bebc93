package main

import (
	"errors"
	"net/http"
	"strings"
	"syscall"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// explain adds to an error what someone who runs a command can do about it.
func explain(err error) string {
	return strings.TrimSpace(err.Error() + "\n" + advice(err))
}

// advice says what to do about a failure that any command may meet.
func advice(err error) string {
	var refusal client.Error
	if e, ok := errors.AsType[*client.Error](err); ok {
		refusal = *e
	}
	switch {
	case refusal.Code == client.ErrorCodeWorkspaceNotFound:
		return "Check --workspace, and that the credential has the contributor role or above there."
	case refusal.Code == client.ErrorCodeQuotaExceeded:
		return "Waiting does not help: ask bb-sign for a higher quota."
	case errors.Is(err, client.ErrUnauthorized) && refusal.Code != "": // the API's own 401 has no code, and other causes
		return "Check BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET. Rotating a secret in bb-sign ends the old one at once."
	case errors.Is(err, client.ErrNotFound):
		return "Check the id with 'bbsign envelopes list': bb-sign also hides what the credential may not read.\n" +
			"If the list is not found either, check that BBSIGN_BASE_URL has no path such as /api/v1."
	case refusal.Code == client.ErrorCodeDocumentHashMissing:
		return "bb-sign has yet to record a document's hash, which it does hourly: try again in an hour."
	case errors.As(err, new(*client.UnreadableError)):
		return "Run 'bbsign doctor', and report its output: bb-sign may have changed."
	case refusal.StatusCode == http.StatusConflict:
		return "The envelope's state does not allow that: see it with 'bbsign envelopes get'."
	case errors.Is(err, client.ErrArchived):
		return "Restore it in bb-sign's web app, which takes hours, and try again."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Nothing listens at that address: check it, and that the server is running."
	}
	return ""
}
