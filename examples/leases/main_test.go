package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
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
	var srv *bbsigntest.Server
	var overQuota atomic.Bool // for every create, since the service also sends in the background
	srv = bbsigntest.NewServer(bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if overQuota.Load() && r.Method == http.MethodPost && r.URL.Path == "/api/v1/envelopes" {
				srv.FailNext("createEnvelope", client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeQuotaExceeded, Message: "no envelopes are left"})
			}
			next.ServeHTTP(w, r)
		})
	}))
	defer srv.Close()
	ctx, data := t.Context(), filepath.Join(t.TempDir(), "new")
	const key = "the agency's own key"
	r := startReplica(t, "DATA_DIR="+data, "METRICS_ADDR=127.0.0.1:0",
		"BBSIGN_BASE_URL="+srv.URL, "BBSIGN_TOKEN_URL="+srv.TokenURL,
		agenciesSetting(t, map[string]account{"north": {APIKey: key, ClientID: srv.ClientID, ClientSecret: srv.ClientSecret, WebhookSecrets: []string{"secret"}}}))
	d, flat := desk{r.url(), "north", key}, lease{"Flat 4", "Ana Ruiz", "ana@example.com", bbsigntest.PDF("Flat 4")}

	overQuota.Store(true)
	p, err := d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, progress{Status: events.EnvelopeStatusDraft, Refusal: "QUOTA_EXCEEDED: no envelopes are left"}, p)
	overQuota.Store(false)
	p, err = d.put(ctx, "1", flat)
	require.NoError(t, err)
	assert.Equal(t, progress{EnvelopeID: p.EnvelopeID, Status: events.EnvelopeStatusSent}, p)

	resp, err := http.Get("http://" + r.await(`serving metrics address=(\S+)`) + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Contains(t, string(metrics), `bbsign_operation="CreateEnvelope"`)

	if info, err := os.Stat(filepath.Join(data, "leases.db")); runtime.GOOS != "windows" && assert.NoError(t, err) {
		assert.Zero(t, info.Mode().Perm()&0o077, "only its owner may read the leases")
	}
}

func TestTheDatabaseMayBeBehindPgBouncer(t *testing.T) {
	ctx, set := t.Context(), settings{databaseURL: os.Getenv("BBSIGN_TEST_PGBOUNCER")}
	if set.databaseURL == "" {
		t.Skip("run the tests under .ci/postgres")
	}
	db, _, err := openDatabase(ctx, set)
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()
	leases, err := openTable(ctx, db)
	require.NoError(t, err)
	var adds sync.WaitGroup
	for i := range 100 {
		adds.Go(func() { assert.NoError(t, leases.add(ctx, leaseID{"north", fmt.Sprint(i)}, lease{Title: "Flat 4"})) })
	}
	adds.Wait()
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
