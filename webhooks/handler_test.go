package webhooks_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func fixture(t *testing.T, eventType events.Type) []byte {
	t.Helper()
	body, err := os.ReadFile("../testdata/events/" + string(eventType) + ".json")
	require.NoError(t, err)
	return body
}

func probe(id int) []byte { return fmt.Appendf(nil, `{"id":"evt_%d","type":"webhook.test"}`, id) }

// A rig is a handler, its log, and a count of the events that reached its dispatcher.
type rig struct {
	*webhooks.Handler
	inner      webhooks.Dispatcher
	log        bytes.Buffer
	dispatched atomic.Int32
}

func newRig(t *testing.T, d webhooks.Dispatcher, opts ...webhooks.Option) *rig {
	t.Helper()
	r := &rig{inner: d}
	var err error
	r.Handler, err = webhooks.NewHandler(secret, r, append(opts, webhooks.WithLogger(slog.New(slog.NewTextHandler(&r.log, nil))))...)
	require.NoError(t, err)
	return r
}

func (r *rig) Dispatch(ctx context.Context, e events.Event) error {
	r.dispatched.Add(1)
	return r.inner.Dispatch(ctx, e)
}

func (r *rig) deliver(ctx context.Context, body []byte) error {
	return r.Receive(ctx, webhooks.Sign(body, time.Now(), secret), body)
}

func onProbe(f func(context.Context) error) webhooks.Callbacks {
	return webhooks.Callbacks{Unknown: func(ctx context.Context, _ *events.Unknown) error { return f(ctx) }}
}

func TestNewHandlerSaysWhatIsWrong(t *testing.T) {
	none := webhooks.Callbacks{}
	for _, tc := range []struct {
		secret string
		d      webhooks.Dispatcher
		opt    webhooks.Option
		want   string
	}{
		{" \n", none, nil, "secret is empty"},
		{`"` + secret + "\n", none, nil, "quote at one end"},
		{`""`, none, nil, "secret is empty"},
		{"\ufeff\r\n", none, nil, "secret is empty"},
		{"\xff\xfec\x002\x00", none, nil, "not UTF-8"},
		{secret, nil, nil, "dispatcher is nil"},
		{secret, (*rig)(nil), nil, "dispatcher is nil"},
		{secret, webhooks.All(none, nil), nil, "dispatcher is nil"},
		{secret, webhooks.All(), nil, "dispatcher is nil"},
		{secret, webhooks.DispatcherFunc(nil), nil, "dispatcher is nil"},
		{secret, none, webhooks.WithTimeout(0), "WithTimeout"},
		{secret, none, webhooks.WithMaxBodyBytes(0), "WithMaxBodyBytes"},
	} {
		if tc.opt == nil {
			tc.opt = webhooks.WithLogger(nil)
		}
		_, err := webhooks.NewHandler(tc.secret, tc.d, tc.opt)
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestPrintingAHandlerHidesTheSecret(t *testing.T) {
	h := newRig(t, webhooks.Callbacks{}).Handler
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", h, h, h), secret)
}

func TestAnIDIsHandledOnlyAfterSuccessAndFor24Hours(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outcome := errors.New("database down")
		r := newRig(t, onProbe(func(context.Context) error { return outcome }))
		require.ErrorIs(t, r.deliver(t.Context(), probe(1)), outcome)
		outcome = nil
		require.NoError(t, r.deliver(t.Context(), probe(1)))

		time.Sleep(24 * time.Hour)
		require.NoError(t, r.deliver(t.Context(), probe(1)))
		assert.EqualValues(t, 2, r.dispatched.Load())
		time.Sleep(time.Second)
		require.NoError(t, r.deliver(t.Context(), probe(1)))
		assert.EqualValues(t, 3, r.dispatched.Load())
	})
}

func TestIDsExpireInOrderWhileTrafficGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, random := newRig(t, webhooks.Callbacks{}), rand.New(rand.NewPCG(1, 2))
		handledAt := map[int]time.Time{}
		for i := range 3000 {
			time.Sleep(time.Duration(1+100_000/(i+1)) * time.Second)
			id, before := random.IntN(i+1), r.dispatched.Load()
			require.NoError(t, r.deliver(t.Context(), probe(id)))
			forgotten := time.Since(handledAt[id]) > 24*time.Hour
			require.Equal(t, forgotten, r.dispatched.Load() > before, "delivery %d", i)
			if forgotten {
				handledAt[id] = time.Now()
			}
		}
	})
}

func TestTheOldestIDGoesWhenMemoryIsFull(t *testing.T) {
	const limit = 250_000
	r := newRig(t, webhooks.Callbacks{})
	sent := `{"id":"%d","type":"envelope.sent","apiVersion":"1","createdAt":"2026-11-03T09:15:00Z",` +
		`"data":{"envelope":{"id":"e","title":"t","status":"SENT","createdAt":"2026-11-03T09:15:00Z"}}}`
	deliver := func(id int) { require.NoError(t, r.deliver(t.Context(), fmt.Appendf(nil, sent, id))) }
	for id := range limit + 1 {
		deliver(id)
	}
	deliver(1)
	assert.EqualValues(t, limit+1, r.dispatched.Load())
	deliver(0)
	assert.EqualValues(t, limit+2, r.dispatched.Load())
}

func TestCopiesThatArriveTogetherShareOneOutcome(t *testing.T) {
	for name, tc := range map[string]struct {
		end  func() error
		want int
	}{
		"success": {func() error { return nil }, http.StatusOK},
		"error":   {func() error { return errors.New("no") }, http.StatusInternalServerError},
		"panic":   {func() error { panic("no") }, http.StatusInternalServerError},
		"goexit":  {func() error { runtime.Goexit(); return nil }, http.StatusInternalServerError},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, onProbe(func(context.Context) error {
					time.Sleep(time.Second)
					return tc.end()
				}))
				var copies sync.WaitGroup
				for range 8 {
					copies.Go(func() { assert.Equal(t, tc.want, webhooks.StatusCode(r.deliver(t.Context(), probe(1)))) })
				}
				copies.Wait()
				assert.EqualValues(t, 1, r.dispatched.Load())
			})
		})
	}
}

func TestACallbackOutlivesTheSenderButNotItsTimeout(t *testing.T) {
	type key struct{}
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		r := newRig(t, onProbe(func(ctx context.Context) error {
			assert.Equal(t, "kept", ctx.Value(key{}))
			deadline, _ := ctx.Deadline()
			assert.Equal(t, start.Add(5*time.Minute), deadline)
			child, cancel := context.WithCancel(ctx)
			defer cancel()
			<-child.Done()
			assert.Equal(t, context.DeadlineExceeded, context.Cause(ctx))
			return ctx.Err()
		}))
		ctx, hangUp := context.WithTimeout(context.WithValue(t.Context(), key{}, "kept"), time.Second)
		defer hangUp()
		require.ErrorIs(t, r.deliver(ctx, probe(1)), context.DeadlineExceeded)
		assert.Equal(t, 5*time.Minute, time.Since(start))
	})
}

func TestARetryDoesNotWaitBehindAStuckCallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		var runs atomic.Int32
		r := newRig(t, onProbe(func(context.Context) error {
			if runs.Add(1) == 1 {
				<-release
			}
			return nil
		}))
		err := r.deliver(t.Context(), probe(1))
		assert.Equal(t, http.StatusInternalServerError, webhooks.StatusCode(err))
		assert.Contains(t, r.log.String(), "did not return when its context ended")
		require.NoError(t, r.deliver(t.Context(), probe(1)))
		assert.EqualValues(t, 2, runs.Load())
	})
}

func TestAnAbandonedRunThatSucceedsCounts(t *testing.T) {
	for want, other := range map[int]error{http.StatusOK: nil, http.StatusInternalServerError: errors.New("no")} {
		synctest.Test(t, func(t *testing.T) {
			h, err := webhooks.NewHandler(secret, webhooks.All(
				onProbe(func(context.Context) error { time.Sleep(time.Hour); return nil }),
				onProbe(func(context.Context) error { return other }),
			), webhooks.WithLogger(slog.New(slog.DiscardHandler)))
			require.NoError(t, err)
			for _, want := range []int{http.StatusInternalServerError, want} {
				assert.Equal(t, want, webhooks.StatusCode(h.Receive(t.Context(), webhooks.Sign(probe(1), time.Now(), secret), probe(1))))
				time.Sleep(time.Hour)
			}
		})
	}
}

func TestEachDispatcherGetsTheWholeTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		var left time.Duration
		h, err := webhooks.NewHandler(secret, webhooks.All(
			onProbe(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }),
			webhooks.All(onProbe(func(context.Context) error { <-release; return nil }), onProbe(func(ctx context.Context) error {
				deadline, _ := ctx.Deadline()
				left = time.Until(deadline)
				return nil
			})),
		), webhooks.WithTimeout(time.Minute), webhooks.WithLogger(slog.New(slog.DiscardHandler)))
		require.NoError(t, err)
		require.ErrorIs(t, h.Receive(t.Context(), webhooks.Sign(probe(1), time.Now(), secret), probe(1)), context.DeadlineExceeded)
		assert.Equal(t, time.Minute, left)
	})
}

func TestABrokenOptionalPartIsLoggedAndTheCallbackRuns(t *testing.T) {
	var skipped []string
	r := newRig(t, webhooks.Callbacks{EnvelopeCompleted: func(_ context.Context, e *events.EnvelopeCompleted) error {
		skipped = e.Skipped
		return nil
	}})
	require.NoError(t, r.deliver(t.Context(), bytes.Replace(fixture(t, events.TypeEnvelopeCompleted), []byte(`"seq"`), []byte(`"later"`), 1)))
	assert.Equal(t, []string{"data.auditChainHead"}, skipped)
	assert.Contains(t, r.log.String(), "skipped=[data.auditChainHead]")
}

func TestACallbacksContextEndsWhenItReturns(t *testing.T) {
	var kept context.Context
	r := newRig(t, onProbe(func(ctx context.Context) error {
		kept = ctx
		return ctx.Err()
	}))
	require.NoError(t, r.deliver(t.Context(), probe(1)))
	<-kept.Done()
	require.ErrorIs(t, kept.Err(), context.Canceled)
}

func TestCloseWaitsForCallbacks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		r := newRig(t, onProbe(func(context.Context) error {
			time.Sleep(time.Minute)
			return nil
		}))
		go func() { assert.NoError(t, r.deliver(t.Context(), probe(1))) }()
		synctest.Wait()

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, r.Close(impatient), context.DeadlineExceeded)
		assert.Equal(t, http.StatusServiceUnavailable, webhooks.StatusCode(r.deliver(t.Context(), probe(2))))
		require.NoError(t, r.Close(t.Context()))
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		further := []string{"", " "}
		r := newRig(t, webhooks.Callbacks{}, webhooks.WithSecretFunc(func() []string { return further }))
		warningsAfter := func(secrets ...string) int {
			require.NoError(t, r.Receive(t.Context(), webhooks.Sign(probe(1), time.Now(), secrets...), probe(1)))
			return strings.Count(r.log.String(), "24 h")
		}
		assert.Equal(t, 0, warningsAfter(secret, "older"))
		assert.Equal(t, 1, warningsAfter("newer", secret))
		time.Sleep(59 * time.Minute)
		assert.Equal(t, 1, warningsAfter("newer", secret))
		time.Sleep(time.Minute)
		assert.Equal(t, 2, warningsAfter("newer", secret))

		further = []string{"", "newer\n"}
		time.Sleep(time.Hour)
		assert.Equal(t, 2, warningsAfter("newer", secret))
		assert.Equal(t, 2, warningsAfter("newer"))
	})
}

func TestAFurtherSecretThatCannotBeUsedIsNamed(t *testing.T) {
	r := newRig(t, webhooks.Callbacks{}, webhooks.WithSecretFunc(func() []string { return []string{"", `"newer`} }))
	require.NoError(t, r.Receive(t.Context(), webhooks.Sign(probe(1), time.Now(), "newer", secret), probe(1)))
	assert.Contains(t, r.log.String(), "quote at one end", "while the old secret still works")

	err := r.Receive(t.Context(), webhooks.Sign(probe(2), time.Now(), "newer"), probe(2))
	require.ErrorIs(t, err, webhooks.ErrSignatureMismatch)
	require.ErrorIs(t, err, webhooks.ErrSecretQuoted)
	assert.NotContains(t, r.log.String(), "newer")
}

func TestAMalformedEventDoesNotVanish(t *testing.T) {
	body := bytes.Replace(fixture(t, events.TypeSignerSigned), []byte(`"signOrder": 1`), []byte(`"signOrder": "first"`), 1)

	wanted := newRig(t, webhooks.Callbacks{SignerSigned: func(context.Context, *events.SignerSigned) error { return nil }})
	err := wanted.deliver(t.Context(), body)
	assert.Equal(t, http.StatusInternalServerError, webhooks.StatusCode(err))
	var malformed *events.Malformed
	require.ErrorAs(t, err, &malformed)
	assert.Equal(t, body, malformed.Raw)

	unwanted := newRig(t, onProbe(func(context.Context) error { return errors.New("not an unknown event") }))
	require.NoError(t, unwanted.deliver(t.Context(), body))
	assert.EqualValues(t, 1, unwanted.dispatched.Load())
	assert.Contains(t, unwanted.log.String(), "data.signer.signOrder")
	assert.NotContains(t, wanted.log.String()+unwanted.log.String(), "Ana")
}

func TestReceiveKeepsNoReferenceToTheBuffer(t *testing.T) {
	var kept *events.Unknown
	r := newRig(t, webhooks.Callbacks{Unknown: func(_ context.Context, e *events.Unknown) error {
		kept = e
		return nil
	}})
	body := probe(1)
	require.NoError(t, r.deliver(t.Context(), body))
	clear(body)
	assert.Equal(t, events.Meta{EventID: "evt_1", Type: "webhook.test", Raw: probe(1)}, kept.Meta)
}
