package webhooks_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func TestEachTypeReachesOnlyItsCallback(t *testing.T) {
	called := errors.New("called")
	fail := func([]reflect.Value) []reflect.Value { return []reflect.Value{reflect.ValueOf(called)} }
	for _, eventType := range events.Types() {
		event, err := events.Parse(fixture(t, eventType))
		require.NoError(t, err)
		malformed := &events.Malformed{Meta: event.Metadata()}

		reached := 0
		for field := range reflect.TypeFor[webhooks.Callbacks]().Fields() {
			var callbacks webhooks.Callbacks
			reflect.ValueOf(&callbacks).Elem().FieldByIndex(field.Index).Set(reflect.MakeFunc(field.Type, fail))
			if field.Type.In(1) == reflect.TypeOf(event) {
				reached++
				require.ErrorIs(t, callbacks.Dispatch(t.Context(), event), called)
				require.ErrorIs(t, callbacks.Dispatch(t.Context(), malformed), malformed)
			} else {
				require.NoError(t, callbacks.Dispatch(t.Context(), event))
				require.NoError(t, callbacks.Dispatch(t.Context(), malformed))
			}
		}
		assert.Equal(t, 1, reached, eventType)
	}
}

func TestAllRunsEveryDispatcherInOrder(t *testing.T) {
	var order []int
	refusal := errors.New("refused")
	err := webhooks.All(
		onProbe(func(context.Context) error { order = append(order, 1); return refusal }),
		onProbe(func(context.Context) error { order = append(order, 2); panic("bug") }),
		onProbe(func(context.Context) error { order = append(order, 3); return nil }),
	).Dispatch(t.Context(), &events.Unknown{})
	assert.Equal(t, []int{1, 2, 3}, order)
	require.ErrorIs(t, err, refusal)
	require.ErrorIs(t, err, webhooks.ErrPanic)
}
