package webhooks

import (
	"context"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Trace is a set of hooks into a [Handler], for traces and metrics. Module otelbbsign
// has one for OpenTelemetry. Any hook may be nil. Each is called as a step begins, from
// many goroutines, and returns the step's context and a function to call at its end.
type Trace struct {
	// Delivery surrounds each request, whether it is genuine or not.
	Delivery func(context.Context) (context.Context, func(Result))
	// Dispatch surrounds the dispatcher's work on a verified event.
	Dispatch func(context.Context, events.Event) (context.Context, func(error))
}

// A Result is how a delivery ended.
type Result struct {
	// Event is nil unless the delivery was verified and holds an event.
	Event events.Event
	// Repeat reports that another delivery of the event ran the dispatcher.
	Repeat bool
	// Err is nil if the delivery was acknowledged. [StatusCode] gives its answer.
	Err error
}

// WithTrace sets the handler's hooks. By default it has none.
func WithTrace(t Trace) Option {
	return func(h *Handler) { h.trace = t }
}
