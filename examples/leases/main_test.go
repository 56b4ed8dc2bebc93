package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

func TestTheDemoSendsALeaseAndServesItSigned(t *testing.T) {
	ctx, r := t.Context(), startReplica(t)
	d := desk{r.url(), "demo", r.await(`Bearer (\w+)`)}
	flat := lease{"Flat 4", "Ana Ruiz", "ana@example.com", bbsigntest.PDF("Flat 4")}

	sent, err := d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, events.EnvelopeStatusSent, sent.Status)
	again, err := d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, sent, again)

	_, err = d.put(ctx, "1", lease{"Flat 5", flat.Name, flat.Email, flat.PDF})
	require.ErrorContains(t, err, "409")
	_, err = d.put(ctx, "2", lease{"Flat 5", flat.Name, "nobody", flat.PDF})
	require.ErrorContains(t, err, "400")
	_, err = d.progress(ctx, "2")
	require.ErrorContains(t, err, "404")
	_, err = d.pdf(ctx, "1")
	require.ErrorContains(t, err, "404")
	_, err = desk{d.url, d.agency, "a guess"}.progress(ctx, "1")
	require.ErrorContains(t, err, "401")

	resp, err := http.Post(strings.Replace(r.await(`POST (\S+)`), "ENVELOPE-ID", sent.EnvelopeID, 1), "", nil)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	require.Equal(t, http.StatusOK, resp.StatusCode)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		p, err := d.progress(ctx, "1")
		require.NoError(t, err)
		assert.Equal(t, events.EnvelopeStatusCompleted, p.Status)
		pdf, err := d.pdf(ctx, "1")
		require.NoError(t, err)
		_, err = seal.Inspect(bytes.NewReader(pdf), int64(len(pdf)))
		require.NoError(t, err)
	}, time.Minute, 10*time.Millisecond)

	if runtime.GOOS != "windows" { // which cannot signal a process
		require.NoError(t, r.cmd.Process.Signal(os.Interrupt))
		require.NoError(t, r.cmd.Wait(), r.output())
	}
}

func TestOneMachineNamesARefusalAndHasMetrics(t *testing.T) {
	ctx, srv := t.Context(), bbsigntest.NewServer()
	defer srv.Close()
	const key = "the agency's own key"
	r := startReplica(t, "DATA_DIR="+filepath.Join(t.TempDir(), "new"), "METRICS_ADDR=127.0.0.1:0",
		"BBSIGN_BASE_URL="+srv.URL, "BBSIGN_TOKEN_URL="+srv.TokenURL,
		agenciesSetting(t, map[string]account{"north": {APIKey: key, ClientID: srv.ClientID, ClientSecret: srv.ClientSecret, WebhookSecrets: []string{"secret"}}}))
	d, flat := desk{r.url(), "north", key}, lease{"Flat 4", "Ana Ruiz", "ana@example.com", bbsigntest.PDF("Flat 4")}

	srv.FailNext("createEnvelope", client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeQuotaExceeded, Message: "no envelopes are left"})
	p, err := d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, progress{Status: events.EnvelopeStatusDraft, Refusal: "QUOTA_EXCEEDED: no envelopes are left"}, p)
	p, err = d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, progress{EnvelopeID: p.EnvelopeID, Status: events.EnvelopeStatusSent}, p)

	resp, err := http.Get("http://" + r.await(`serving metrics address=(\S+)`) + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Contains(t, string(metrics), `bbsign_operation="CreateEnvelope"`)
}

func TestHalfASetupIsRefused(t *testing.T) {
	agencies := agenciesSetting(t, map[string]account{"north": {ClientID: "id"}})
	for cause, env := range map[string][]string{
		"either DATABASE_URL and BUCKET_URL": {agencies, "DATABASE_URL=postgres://127.0.0.1/leases"},
		"set AGENCIES":                       {"DATA_DIR=" + t.TempDir()},
		`agency "north" needs`:               {agencies, "DATA_DIR=" + t.TempDir()},
		"CATCH_UP_EVERY must be":             {"CATCH_UP_EVERY=60"},
	} {
		r := startReplica(t, env...)
		require.Error(t, r.cmd.Wait())
		assert.Contains(t, r.output(), cause)
	}
}

func TestTheWiringFitsIn150Lines(t *testing.T) {
	source, err := os.ReadFile("wiring.go")
	require.NoError(t, err)
	assert.LessOrEqual(t, bytes.Count(source, []byte("\n")), 150)
}
