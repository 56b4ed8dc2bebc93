package main_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func (s shell) serve(args ...string) (p *process, url string) {
	p = s.start(append([]string{"serve", "--archive", "signed", "--listen", "127.0.0.1:0"}, args...)...)
	return p, p.await(`listening url=(\S+)`)
}

func status(t *testing.T, method, address string) int {
	r, err := http.NewRequest(method, address, nil)
	require.NoError(t, err)
	answer, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer answer.Body.Close()
	return answer.StatusCode
}

func TestFromSendToACheckedArchive(t *testing.T) {
	s := newShell(t)
	// The emulator needs the receiver's address before the receiver can start.
	var target atomic.Pointer[url.URL]
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = target.Load() }})
	defer proxy.Close()
	emulator := s.start("emulate", "--port", "0", "--page-port", "0", "--forward-to", proxy.URL)
	page := emulator.await(`page is at (\S+)`)
	s = s.with(strings.Fields(strings.ReplaceAll(emulator.await(`(?:export .*\n){4}`), "export ", ""))...)
	receiver, address := s.serve()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	target.Store(parsed)
	assert.Equal(t, http.StatusOK, status(t, http.MethodGet, "http://"+parsed.Host+"/healthz"))

	s.write("lease.pdf", string(bbsigntest.PDF("lease")))
	s.write("annex.pdf", string(bbsigntest.PDF("annex")))
	id := strings.TrimSpace(s.ok("envelopes", "send", "lease.pdf", "annex.pdf", "--signer", "Ana Ruiz <ana@example.com>"))
	require.Equal(t, http.StatusOK, status(t, http.MethodPost, page+"/envelopes/"+id+"/sign"))
	emulator.await(`delivered type=envelope.completed`)

	receiver.signal(syscall.SIGTERM)
	receiver.exits(0)
	emulator.signal(os.Interrupt)
	emulator.exits(0)
	assert.Equal(t, "Checked 1 envelope and found 4 files intact.\n", s.ok("archive", "check", "signed"))
	assert.True(t, strings.HasPrefix(s.read("signed/"+id+"/annex.pdf"), s.read("annex.pdf")))
}

func TestEmulateShowsASecretThatItMade(t *testing.T) {
	s := newShell(t)
	emulator := s.with("BBSIGN_WEBHOOK_SECRET=").start("emulate", "--port", "0", "--page-port", "0")
	assert.Greater(t, len(emulator.await(`export BBSIGN_WEBHOOK_SECRET=(\w+)\n`)), 20)
}

func TestEmulateSaysThatItLeftOutAGivenSecret(t *testing.T) {
	emulator := newShell(t).start("emulate", "--port", "0", "--page-port", "0")
	emulator.await("page is at")
	emulator.signal(os.Interrupt)
	_, stderr := emulator.exits(0)
	assert.Contains(t, stderr, "the same BBSIGN_WEBHOOK_SECRET")
}

func TestEmulateFailsAtStart(t *testing.T) {
	s := newShell(t)
	assert.Contains(t, s.fails("emulate", "--port", "0", "--forward-to", "localhost:8080"), "http or https URL")
	assert.Contains(t, s.fails("emulate", "--port", s.srv.URL[strings.LastIndex(s.srv.URL, ":")+1:]), "another --port")
}

func TestServeFollowsItsSecretFile(t *testing.T) {
	s := newShell(t)
	s.write("secret", "first secret\n")
	receiver, address := s.serve("--secret-file", "secret")
	ping := []string{"trigger", "webhook.test", "--to", address}
	first, second := s.with("BBSIGN_WEBHOOK_SECRET=first secret"), s.with("BBSIGN_WEBHOOK_SECRET=second secret")
	first.ok(ping...)

	s.write("secret", "")
	first.ok(ping...)
	require.NoError(t, os.Remove(s.path("secret")))
	first.ok(ping...)
	receiver.await("keeping the last good secret")

	s.write("secret", "second secret\r\n")
	second.ok(ping...)
	assert.Contains(t, first.fails(ping...), "401")
	assert.Contains(t, s.fails(ping...), "401", "the environment's secret does not count beside a file")
}

func TestServeTakesATrailingSlashAndLogsOtherPaths(t *testing.T) {
	s := newShell(t)
	receiver, address := s.serve()
	s.ok("trigger", "webhook.test", "--to", address+"/")
	host := strings.TrimSuffix(address, "/webhooks/bb-sign")
	assert.Equal(t, http.StatusNotFound, status(t, http.MethodPost, host+"/unsigned"))
	for _, path := range []string{"/hooks", "//webhooks/bb-sign"} {
		assert.Contains(t, s.fails("trigger", "webhook.test", "--to", host+path), "404")
		receiver.await("another path.* path=" + path + " expected=/webhooks/bb-sign")
	}
	assert.NotContains(t, receiver.stderr.String(), "unsigned")
}

func TestServeIsReadyWhileItsArchiveTakesWrites(t *testing.T) {
	s := newShell(t)
	require.NoError(t, os.Mkdir(s.path("disk"), 0o700))
	if err := os.Symlink("disk", s.path("signed")); err != nil {
		t.Skip("this system has no symbolic links")
	}
	receiver, address := s.serve("--sync-every", "50ms")
	host := strings.TrimSuffix(address, "/webhooks/bb-sign")
	becomes := func(want int) {
		require.Eventually(t, func() bool { return status(t, http.MethodGet, host+"/readyz") == want }, time.Minute, 10*time.Millisecond)
	}
	becomes(http.StatusOK)

	require.NoError(t, os.Rename(s.path("disk"), s.path("unmounted")))
	becomes(http.StatusServiceUnavailable)
	receiver.await(`not ready.*cannot be written to`)
	assert.Equal(t, http.StatusOK, status(t, http.MethodGet, host+"/healthz"))

	require.NoError(t, os.Rename(s.path("unmounted"), s.path("disk")))
	becomes(http.StatusOK)
}

func TestServeStaysReadyWhenItsCredentialIsRevoked(t *testing.T) {
	var revoked atomic.Bool
	s := newShell(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if revoked.Load() {
				r.Header.Del("Authorization")
			}
			next.ServeHTTP(w, r)
		})
	}))
	receiver, address := s.serve("--sync-every", "50ms")
	revoked.Store(true)
	ready := strings.Replace(address, "/webhooks/bb-sign", "/readyz", 1)
	require.Eventually(t, func() bool {
		logged := strings.Contains(receiver.stderr.String(), "no file can be fetched")
		return assert.Equal(t, http.StatusOK, status(t, http.MethodGet, ready)) && logged
	}, time.Minute, 10*time.Millisecond)
}

func TestServeLogsJSON(t *testing.T) {
	s := newShell(t)
	receiver := s.start("serve", "--archive", "signed", "--listen", "127.0.0.1:0", "--log-format", "JSON")
	address := receiver.await(`"url":"(.*?)"`)
	s.ok("trigger", "webhook.test", "--to", address)
	s.ok("trigger", "webhook.test", "--to", address, "--stale")
	receiver.signal(os.Interrupt)
	_, stderr := receiver.exits(0)
	var messages []any
	for line := range strings.Lines(stderr) {
		messages = append(messages, decode[map[string]any](t, line)["msg"])
	}
	assert.Subset(t, messages, []any{"listening", "handled", "bb-sign delivery refused", "stopping"})
}

func TestServeFailsAtStart(t *testing.T) {
	s := newShell(t)
	s.write("file", "")
	serve := []string{"serve", "--listen", "127.0.0.1:0", "--archive"}
	assert.Contains(t, s.fails(append(serve, "file/signed")...), "cannot be written to")
	assert.Contains(t, s.fails(append(serve, "signed", "--path", "hook")...), "not a plain path")
	assert.Contains(t, s.fails(append(serve, "signed", "--sync-every", "0")...), "must be positive")
	assert.Contains(t, s.fails(append(serve, "signed", "--log-format", "xml")...), "neither text nor json")
	assert.Contains(t, s.fails(append(serve, "signed", "--metrics-listen", "9464")...), "give --metrics-listen a free")
	assert.Contains(t, s.fails(append(serve, "")...), "--archive is empty")
	s.seedSigned(bbsigntest.Sample{})
	id, secret := s.srv.Credentials(bbsigntest.Viewer)
	assert.Contains(t, s.with("BBSIGN_CLIENT_ID="+id, "BBSIGN_CLIENT_SECRET="+secret).fails(append(serve, "signed")...), "auditor")
	for env, want := range map[string]string{
		"BBSIGN_WEBHOOK_SECRET=":     "BBSIGN_WEBHOOK_SECRET is not set",
		"BBSIGN_CLIENT_ID=":          "BBSIGN_CLIENT_ID is not set",
		"BBSIGN_CLIENT_SECRET=":      "--client-secret-file",
		"BBSIGN_CLIENT_SECRET=wrong": "Check BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET",
	} {
		assert.Contains(t, s.with(env).fails(append(serve, "signed")...), want)
	}
}

func TestServeFinishesADeliveryBeforeItStops(t *testing.T) {
	downloading, release := make(chan struct{}, 16), make(chan struct{})
	s := newShell(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/documents") {
				downloading <- struct{}{}
				<-release
			}
			next.ServeHTTP(w, r)
		})
	}))
	receiver, address := s.serve()
	sub := s.srv.Subscribe(address, bbsigntest.WithSecret(webhookSecret), bbsigntest.WithTypes(events.TypeEnvelopeCompleted))
	require.Eventually(t, func() bool { return s.srv.Calls()["listEnvelopes"] >= 3 }, time.Minute, time.Millisecond, "the first sync")
	s.seedSigned(bbsigntest.Sample{})
	<-downloading
	receiver.signal(os.Interrupt)
	receiver.await("stopping")
	close(release)
	receiver.exits(0)
	s.srv.Settle()
	assert.Equal(t, bbsigntest.Delivered, sub.Deliveries()[0].Status)
	s.ok("archive", "check", "signed")
}
