package client

import (
	"fmt"
	"time"
)

// An UnreadableError reports an envelope in a list that this version cannot read, such
// as one whose label is a number. The rest of the list is not affected.
type UnreadableError struct {
	// ID is the envelope's id. It is empty if that cannot be read either.
	ID string
	// CreatedAt is zero if it cannot be read.
	CreatedAt time.Time
	// Err names the field at fault.
	Err error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("envelope %q cannot be read: %v", e.ID, e.Err)
}

func (e *UnreadableError) Unwrap() error { return e.Err }
