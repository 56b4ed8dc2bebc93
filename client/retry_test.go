package client_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestWhatIsRetried(t *testing.T) {
	const retried, refused, unknown = "retried", "refused", "unknown"
	outcome := func(err error) string {
		switch {
		case err == nil:
			return retried
		case errors.Is(err, client.ErrOutcomeUnknown):
			return unknown
		}
		return refused
	}
	for name, tc := range map[string]struct {
		fault       http.HandlerFunc
		read, write string
	}{
		"connection cut":    {cut, retried, unknown},
		"no answer":         {hang, retried, unknown},
		"reply cut":         {answer(200, `{"id"`, "Content-Length", "99"), retried, unknown},
		"500":               {refuse(500, "INTERNAL"), retried, unknown},
		"proxy's 503":       {answer(503, "<html>"), retried, unknown},
		"proxy's JSON 503":  {answer(503, `{"code":"upstream_timeout"}`), retried, unknown},
		"gateway's 503":     {answer(503, `{"status":503,"code":"upstream_reset"}`), retried, unknown},
		"gateway's code":    {answer(503, `{"code":"SERVICE_UNAVAILABLE"}`), retried, unknown},
		"see other":         {answer(303, "", "Location", "/"), refused, unknown},
		"proxy's 429":       {answer(429, ""), retried, unknown},
		"own 408":           {refuse(408, client.ErrorCodeSignatureUploadTimeout), retried, refused},
		"own 429":           {refuse(429, client.ErrorCodeRateLimited), retried, retried},
		"own 503":           {refuse(503, client.ErrorCodeSigningBusy), retried, retried},
		"own 503, new code": {refuse(503, "MAINTENANCE"), retried, retried},
		"quota":             {refuse(429, client.ErrorCodeQuotaExceeded), refused, refused},
		"restore limit":     {refuse(429, client.ErrorCodeRestoreLimitReached), refused, refused},
		"wrong state":       {refuse(409, "CONFLICT"), refused, refused},
		"wait of an hour":   {refuse(429, client.ErrorCodeRateLimited, "Retry-After", "3600"), refused, refused},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				// The first call leaves an open connection, on which net/http would resend a GET.
				after := func() *fake {
					f := newFake(t, inTurn(success, tc.fault, success))
					require.NoError(t, f.read(t.Context()))
					return f
				}
				assert.Equal(t, tc.read, outcome(after().read(t.Context())))
				assert.Equal(t, tc.write, outcome(after().write(t.Context())))
				_, err := after().GetEvidenceLinks(t.Context(), someID)
				assert.Equal(t, tc.write, outcome(err), "evidence links are a write")
			})
		})
	}
}

func TestAWriteIsRetriedWhenNoConnectionWasMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, answer(204, "", "Connection", "close"))
		f.unreachable.Store(3)
		require.NoError(t, f.RecordDocumentOpened(t.Context(), signingToken))
		f.unreachable.Store(4)
		err := f.RecordDocumentOpened(t.Context(), signingToken)
		require.Error(t, err)
		require.NotErrorIs(t, err, client.ErrOutcomeUnknown)
		assert.EqualValues(t, 1, f.calls.Load())
	})
}

func TestWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timed := func(handler http.HandlerFunc) time.Duration {
			start := time.Now()
			_ = newFake(t, handler).read(t.Context())
			return time.Since(start)
		}
		date := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
		for _, header := range []string{date, "60"} {
			took := timed(inTurn(refuse(503, client.ErrorCodeStorageNotReady, "Retry-After", header), success))
			assert.GreaterOrEqual(t, took, time.Minute)
			assert.Less(t, took, 61*time.Second)
		}
		first, second := timed(answer(500, "")), timed(answer(500, ""))
		assert.InDelta(t, 2.8, first.Seconds(), 1.4)
		assert.NotEqual(t, first, second, "waits have jitter")
	})
}

func TestTheContextEndsAWaitAndLeavesAWriteInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		within := func(handler http.HandlerFunc) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			err := newFake(t, handler).write(ctx)
			assert.Equal(t, time.Second, time.Since(start))
			require.ErrorIs(t, err, context.DeadlineExceeded)
			return err
		}
		waiting := within(refuse(429, client.ErrorCodeRateLimited, "Retry-After", "30"))
		require.ErrorAs(t, waiting, new(*client.Error))
		require.NotErrorIs(t, waiting, client.ErrOutcomeUnknown)
		require.ErrorIs(t, within(hang), client.ErrOutcomeUnknown)
	})
}

func TestAReplyThatDripsDoesNotHoldACallForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
			for {
				_, _ = w.Write([]byte(" "))
				_ = http.NewResponseController(w).Flush()
				select {
				case <-time.After(10 * time.Second):
				case <-r.Context().Done():
					return
				}
			}
		})
		require.ErrorContains(t, f.read(t.Context()), "no progress for 1m")
	})
}
