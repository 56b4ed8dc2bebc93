package doctor

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"syscall"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

var errorCode = regexp.MustCompile(`^[A-Za-z_]{1,60}$`)

// describe says what kind of failure err is. It leaves out the error's own text, which
// may quote a server, and so a person's name.
func describe(err error) string {
	if answer, ok := errors.AsType[*client.Error](err); ok {
		if errorCode.MatchString(string(answer.Code)) {
			return fmt.Sprintf("the answer was %d %s", answer.StatusCode, answer.Code)
		}
		return fmt.Sprintf("the answer was %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	}
	if fault, ok := errors.AsType[*jsonx.Error](err); ok {
		return "the reply cannot be read: " + fault.Error() // which names only fields of the contract
	}
	for _, condition := range []error{client.ErrHashMismatch, client.ErrListUnstable, http.ErrSchemeMismatch, syscall.ECONNREFUSED} {
		if errors.Is(err, condition) {
			return condition.Error()
		}
	}
	switch {
	case errors.Is(err, jsonx.ErrSyntax):
		return "the reply is cut short, or is not JSON, like a proxy's page"
	case errors.As(err, new(*net.DNSError)):
		return "the host's name cannot be resolved"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "the server's certificate is not trusted"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "no answer came in time"
	case errors.As(err, new(net.Error)), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection broke"
	}
	return unexpected
}

const unexpected = "the answer was not of the kind expected"

// describeDownload also quotes the client's own verdicts on a file, which hold nothing of it.
func describeDownload(err error) string {
	if text := describe(err); text != unexpected {
		return text
	}
	return err.Error()
}

func isUnreadable(err error) bool {
	return errors.As(err, new(*jsonx.Error)) || errors.Is(err, jsonx.ErrSyntax)
}

// callFailed is the result of a check that a call has cut short.
func callFailed(err error) Result {
	return failed(describe(err), "Run it again. If it fails the same way, report this output to the SDK's maintainers.")
}

func isRefusedAsInvalid(err error) bool {
	answer, ok := errors.AsType[*client.Error](err)
	return ok && answer.StatusCode == http.StatusBadRequest
}
