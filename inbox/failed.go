package inbox

import (
	"context"
	"iter"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Failure is the part of an [Entry] that matters once its event has failed.
type Failure struct {
	EventID    string
	Tenant     string
	Type       events.Type
	Raw        []byte
	ReceivedAt time.Time
	FailedAt   time.Time
	Attempts   int
	LastError  string
}

// Failed is List for the events whose state is [Failed].
func (o *operator) Failed(ctx context.Context) iter.Seq2[Failure, error] {
	return func(yield func(Failure, error) bool) {
		for e, err := range o.List(ctx, Filter{State: Failed}) {
			if !yield(Failure{e.EventID, e.Tenant, e.Type, e.Raw, e.ReceivedAt, e.EndedAt, e.Attempts, e.LastError}, err) {
				return
			}
		}
	}
}
