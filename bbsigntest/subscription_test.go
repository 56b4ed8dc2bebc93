package bbsigntest_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const ladder = 14*time.Hour + 36*time.Minute

func TestEachSubscriptionGetsItsTypesUnderItsSecret(t *testing.T) {
	f := start(t)
	all, some := f.listen(200), f.listen(299, bbsigntest.WithTypes(events.TypeEnvelopeCompleted), bbsigntest.WithSecret(secret))
	id := f.completed()

	assert.Equal(t, []events.Type{"envelope.sent", "signer.viewed", "signer.signed", "signer.viewed", "signer.signed", "envelope.completed"}, all.types())
	assert.Equal(t, some.Types(), some.types())
	require.Len(t, some.bodies, 1)
	header, body := some.headers[0], some.bodies[0]
	event := ok(webhooks.Parse(header.Get(webhooks.SignatureHeader), body, secret)).Metadata()
	assert.False(t, webhooks.Verify(header.Get(webhooks.SignatureHeader), body, all.Secret()))
	assert.Equal(t, event.EventID, header.Get("X-BBSign-Event-Id"))
	assert.Equal(t, "envelope.completed", header.Get("X-BBSign-Event-Type"))
	assert.Contains(t, string(body), `"signer":null`)

	delivery := some.Deliveries()[0]
	delivery.Attempts = nil
	assert.Equal(t, bbsigntest.Delivery{
		EventID: event.EventID, Type: event.Type, EnvelopeID: id, CreatedAt: event.CreatedAt, Body: string(body), Status: bbsigntest.Delivered,
	}, delivery)
	assert.Equal(t, all.Deliveries()[4:], all.LastDeliveries(2))
}

func TestARetryHasTheSameBytesAndAFreshSignature(t *testing.T) {
	f := start(t)
	e := f.listen(500, bbsigntest.WithTypes(events.TypeEnvelopeSent))
	f.completed()
	delivery := e.Deliveries()[0]
	assert.Equal(t, bbsigntest.Retrying, delivery.Status)
	next, _ := f.NextRetry()
	assert.Equal(t, delivery.NextAttempt, next)

	f.Advance(3 * time.Hour)
	e.status.Store(202)
	rotated := e.Rotate()
	f.Advance(12 * time.Hour)

	require.Len(t, e.bodies, 6)
	assert.Equal(t, e.bodies[0], e.bodies[5])
	assert.True(t, webhooks.Verify(e.headers[5].Get(webhooks.SignatureHeader), e.bodies[5], rotated), "signed anew, by the wall clock")
	assert.Equal(t, bbsigntest.Delivered, e.Deliveries()[0].Status)
	_, waiting := f.NextRetry()
	assert.False(t, waiting)
}

func TestAnAttemptKeepsItsHeadersAndTheStartOfTheAnswer(t *testing.T) {
	f := start(t)
	var waitingSince time.Time
	sub := f.subscribe(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		waitingSince = f.Subscriptions()[0].State().WaitingSince
		http.Error(w, strings.Repeat("ño", 1000), http.StatusUnauthorized)
	}))
	a := sub.SendTest()
	assert.True(t, webhooks.Verify(a.Header.Get(webhooks.SignatureHeader), []byte(sub.Deliveries()[0].Body), sub.Secret()))
	assert.Equal(t, strings.Repeat("ño", 341)+"…", a.AnswerBody)
	assert.Contains(t, a.AnswerHeader.Get("Content-Type"), "text/plain")
	assert.Equal(t, a.At, waitingSince)
	assert.Zero(t, sub.State())
}

func TestResendIsOutsideTheSchedule(t *testing.T) {
	f := start(t)
	e := f.listen(500)
	f.sent()
	f.sent()
	f.Settle()
	failing, mended := e.Deliveries()[0].EventID, e.Deliveries()[1].EventID
	assert.Equal(t, 500, ok(e.Resend(failing)).StatusCode)
	e.status.Store(200)
	assert.Equal(t, 200, ok(e.Resend(mended)).StatusCode)
	e.status.Store(500)
	f.Advance(day)

	assert.Len(t, e.Deliveries()[0].Attempts, 7)
	assert.Len(t, e.Deliveries()[1].Attempts, 2)
	assert.Equal(t, bbsigntest.Delivered, e.Deliveries()[1].Status)
	require.ErrorContains(t, errOf(e.Resend(absentID)), "no event")
}

// exhaust has n deliveries to an endpoint that is down use up their retries.
func (f *fixture) exhaust(n int) {
	for range n {
		f.sent()
	}
	f.Advance(ladder)
}

func TestThreeExhaustedDeliveriesInARowDisableUntilAProbeSucceeds(t *testing.T) {
	f := start(t)
	e := f.listen(503)
	f.exhaust(2)
	e.status.Store(200)
	f.sent()
	f.Settle()
	e.status.Store(503)
	f.exhaust(2)
	require.True(t, e.Enabled(), "a success resets the count")
	f.exhaust(1)
	require.False(t, e.Enabled())

	e.bodies = nil
	f.sent()
	f.Advance(6 * time.Hour)
	require.False(t, e.Enabled())
	e.status.Store(200)
	f.Advance(5 * time.Hour)
	require.False(t, e.Enabled())
	f.Advance(time.Hour)
	require.True(t, e.Enabled())

	f.sent()
	f.Advance(day)
	assert.Equal(t, []events.Type{bbsigntest.TypeProbe, bbsigntest.TypeProbe, events.TypeEnvelopeSent}, e.types())
	assert.Equal(t, bbsigntest.NotSent, e.LastDeliveries(4)[0].Status)
}

func TestEnableEndsTheProbes(t *testing.T) {
	f := start(t)
	e := f.listen(503)
	f.exhaust(3)
	f.sent()
	state := e.State()
	probe, _ := f.NextRetry()
	assert.Equal(t, bbsigntest.SubscriptionState{DisabledAt: state.DisabledAt, NextProbe: probe, Dropped: 1}, state)
	assert.WithinDuration(t, state.DisabledAt.Add(6*time.Hour), probe, time.Minute)
	e.Enable()
	assert.Zero(t, e.State())
	f.Advance(day)
	assert.True(t, e.Enabled())
	assert.NotContains(t, e.types(), bbsigntest.TypeProbe)
}

func TestRotationSignsWithBothSecretsForADay(t *testing.T) {
	f := start(t)
	e := f.listen(200, bbsigntest.WithSecret(secret))
	rotated := e.Rotate()
	assert.Equal(t, rotated, e.Secret())
	assert.WithinDuration(t, f.Now().Add(day), e.State().OldSecretEnds, time.Minute)
	for i, secrets := range [][]string{{rotated, secret}, {rotated}} {
		f.Advance(23 * time.Hour)
		assert.Equal(t, 200, e.SendTest().StatusCode)
		header := e.headers[i].Get(webhooks.SignatureHeader)
		var at int64
		ok(fmt.Sscanf(header, "t=%d", &at))
		assert.Equal(t, webhooks.Sign(e.bodies[i], time.Unix(at, 0), secrets...), header)
	}
	assert.Len(t, received[*events.Unknown](e), 2)
}

func TestHistoryLasts90Days(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	f.sent()
	f.Advance(89 * day)
	recent := f.sent()
	assert.Len(t, e.Deliveries(), 2)
	f.Advance(2 * day)
	require.Len(t, e.Deliveries(), 1)
	assert.Equal(t, recent, e.Deliveries()[0].EnvelopeID)
}

func TestRemoveEndsRetries(t *testing.T) {
	f := start(t)
	e := f.listen(500)
	f.sent()
	f.Settle()
	e.Remove()
	f.exhaust(1)
	assert.Len(t, e.bodies, 1)
	assert.Empty(t, f.Subscriptions())
}

// No event is raised here, so nothing would be sent even if a URL were accepted.
func TestWhatCannotBeSubscribed(t *testing.T) {
	f := start(t, bbsigntest.WithAllowedHosts("receiver.invalid"))
	for target, want := range map[string]string{
		"http://other.invalid/":           "not loopback",
		"http://localhost@other.invalid/": "not loopback",
		"http://127.0.0.1.invalid/":       "not loopback",
		"http://0.0.0.0/":                 "not loopback",
		"ftp://localhost/":                "http or https",
		"localhost:8080":                  "http or https",
	} {
		require.ErrorContains(t, errOf(f.TrySubscribe(target)), want, target)
	}
	for want, opt := range map[string]bbsigntest.SubscribeOption{
		"secret is empty": bbsigntest.WithSecret(" "),
		"at least one":    bbsigntest.WithTypes(),
		"is not one of":   bbsigntest.WithTypes("envelope.signed"),
	} {
		require.ErrorContains(t, errOf(f.TrySubscribe("http://localhost/", opt)), want)
	}

	accepted := []string{"https://RECEIVER.invalid/", "http://localhost:1/", "http://[::1]/", "http://127.0.0.2/"}
	for _, target := range slices.Repeat(accepted, 5) {
		assert.Equal(t, target, f.Subscribe(target).URL())
	}
	assert.PanicsWithError(t, "bbsigntest: an organization may have 20 subscriptions at most", func() { f.Subscribe(accepted[0]) })
}

func TestARedirectIsAFailure(t *testing.T) {
	f := start(t)
	sub := f.subscribe(http.RedirectHandler(f.URL, http.StatusTemporaryRedirect))
	assert.Equal(t, 307, sub.SendTest().StatusCode)
	assert.Equal(t, bbsigntest.Abandoned, sub.Deliveries()[0].Status)
}

func TestATimeoutIsRecordedAndLoggedWithoutSecrets(t *testing.T) {
	var log bytes.Buffer
	f := start(t, bbsigntest.WithDeliveryTimeout(10*time.Millisecond), bbsigntest.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	silent := ok(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { assert.NoError(t, silent.Close()) })
	sub := f.Subscribe("http://"+silent.Addr().String()+"/?key=hidden", bbsigntest.WithSecret("hidden"))
	f.sent()
	f.Settle()

	require.ErrorIs(t, sub.Deliveries()[0].Attempts[0].Err, context.DeadlineExceeded)
	assert.Contains(t, log.String(), "msg=unreachable type=envelope.sent")
	assert.Contains(t, log.String(), sub.ID())
	assert.NotContains(t, log.String(), "hidden")
}

func TestSettleWaitsForEventsThatAReceiverCauses(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	f.subscribe(ok(webhooks.NewHandler(secret, webhooks.Callbacks{
		EnvelopeSent: func(ctx context.Context, e *events.EnvelopeSent) error { return f.c.CancelEnvelope(ctx, e.Envelope.ID) },
	})), bbsigntest.WithSecret(secret))
	f.sent()
	f.Settle()
	assert.Equal(t, []events.Type{events.TypeEnvelopeSent, events.TypeEnvelopeCancelled}, e.types())
}
