package callback

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Dispatcher is what package webhooks calls by that name.
type Dispatcher interface {
	Dispatch(context.Context, events.Event) error
}

// All is the dispatcher that webhooks.All returns.
type All []Dispatcher

// Dispatch runs every member in order under the one context, and joins their errors.
func (all All) Dispatch(ctx context.Context, e events.Event) error {
	return all.each(func(d Dispatcher) error {
		return recovering(ctx, func(ctx context.Context) error { return d.Dispatch(ctx, e) })
	})
}

func (all All) each(dispatch func(Dispatcher) error) error {
	var errs []error
	for _, d := range all {
		if err := dispatch(d); err != nil {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Dispatch hands e to d through [Run]. Each member of an [All] gets the whole timeout.
func Dispatch(ctx context.Context, timeout time.Duration, d Dispatcher, e events.Event) error {
	return DispatchCounting(ctx, timeout, d, e, func() {})
}

// DispatchCounting is [Dispatch] that calls succeeded for each of d's [Members] that
// returns nil, even if that is after it was abandoned.
func DispatchCounting(ctx context.Context, timeout time.Duration, d Dispatcher, e events.Event, succeeded func()) error {
	if all, ok := d.(All); ok {
		return all.each(func(d Dispatcher) error { return DispatchCounting(ctx, timeout, d, e, succeeded) })
	}
	return Run(ctx, timeout, func(ctx context.Context) error {
		err := d.Dispatch(ctx, e)
		if err == nil {
			succeeded()
		}
		return err
	})
}

// Members returns how many dispatchers [Dispatch] runs for d.
func Members(d Dispatcher) int {
	all, ok := d.(All)
	if !ok {
		return 1
	}
	n := 0
	for _, d := range all {
		n += Members(d)
	}
	return n
}

// Longest returns the most time that [Dispatch] can take.
func Longest(timeout time.Duration, d Dispatcher) time.Duration {
	return time.Duration(Members(d)) * (timeout + Grace)
}

// IsNil reports whether d would lose events: it is nil, a nil pointer or function (such
// as an inbox that failed to open), or an [All] that is empty or has such a member.
func IsNil(d Dispatcher) bool {
	if all, ok := d.(All); ok {
		return len(all) == 0 || slices.ContainsFunc(all, IsNil)
	}
	v := reflect.ValueOf(d)
	return d == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}
