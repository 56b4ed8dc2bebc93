package client

import (
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// An UnreadableError reports an envelope that this version cannot read, such as one whose
// label is a number. In a list, the other envelopes are not affected.
type UnreadableError struct {
	// ID is the envelope's id. It is empty if that cannot be read either.
	ID string
	// Partial has the fields that could be read. The others are zero.
	Partial *Envelope
	// Err names the field at fault.
	Err error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("envelope %q cannot be read: %v", e.ID, e.Err)
}

func (e *UnreadableError) Unwrap() error { return e.Err }

func (e Envelope) unreadable(fault *jsonx.Error) *UnreadableError {
	return &UnreadableError{ID: e.ID, Partial: &e, Err: fault}
}
