package send

import (
	"errors"
	"fmt"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// Conditions to test for with [errors.Is].
var (
	// ErrKeyReused means that the key has an envelope with another title, other signers
	// or other files, or a draft that lacks the OTP, order or expiry that is asked for. It comes in an [EnvelopeError].
	ErrKeyReused = errors.New("the key was used for another contract")
	// ErrPending means that a request may yet take effect, or that another caller is at
	// work on the key. Call again with the same key.
	ErrPending = errors.New("the outcome is not known yet")
	// ErrNoEnvelope means that nothing has been created under the key, so that only
	// [Sender.Send], which has the files, can go on.
	ErrNoEnvelope = errors.New("no envelope was created under the key")
)

// An EnvelopeError is a failure under a key whose envelope exists, and is billed.
type EnvelopeError struct {
	EnvelopeID string
	Err        error
}

func (e *EnvelopeError) Error() string { return fmt.Sprintf("envelope %s: %v", e.EnvelopeID, e.Err) }

func (e *EnvelopeError) Unwrap() error { return e.Err }

// A Problem is one thing that is wrong with a [Contract].
type Problem struct {
	// Field is written as in Go: "Title", "Files[0]", "Signers[1].Email", `Labels["unit"]`.
	Field string
	Err   error
}

// Problems is the error for a contract that was refused before any request. It matches
// [client.ErrInvalidArgument].
type Problems []Problem

func (ps Problems) Error() string {
	lines := []string{"the contract cannot be sent:"}
	for _, p := range ps {
		lines = append(lines, fmt.Sprintf("%s: %v", p.Field, p.Err))
	}
	return strings.Join(lines, "\n")
}

// Is matches [client.ErrInvalidArgument].
func (ps Problems) Is(target error) bool { return target == client.ErrInvalidArgument }

// add notes err, unless it is nil.
func (ps *Problems) add(field string, err error) {
	if err != nil {
		*ps = append(*ps, Problem{field, err})
	}
}

func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("send: %w", err)
}
