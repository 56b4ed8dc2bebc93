package main_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// emulate starts the emulator on free ports, and returns its settings and its page's URL.
func (s shell) emulate(args ...string) (settings map[string]string, page string) {
	p := s.start(append([]string{"emulate", "--json", "--page-port", "0"}, args...)...)
	p.await("page is at")
	var announced struct {
		Settings map[string]string
		Page     string
	}
	require.NoError(s.t, json.Unmarshal([]byte(p.await(`(?s)^\{.*\n\}`)), &announced))
	return announced.Settings, announced.Page
}

// getAs calls a URL by another host name, and returns the status and the body.
func getAs(t *testing.T, host, address string) string {
	r, err := http.NewRequest(http.MethodGet, address, nil)
	require.NoError(t, err)
	r.Host = host
	answer, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return answer.Status + " " + string(body)
}

func TestEmulateAnswersOnlyToTheNamesThatItWasGiven(t *testing.T) {
	settings, page := newShell(t).emulate("--listen", "127.0.0.1:0", "--allow-host", "Signing, http://other:8080/hook")
	assert.NotContains(t, settings, "BBSIGN_PLAIN_HTTP")
	for _, address := range []string{page, settings["BBSIGN_BASE_URL"] + "/_emulator/health", settings["BBSIGN_BASE_URL"] + "/v3/api-docs"} {
		for _, host := range []string{"LocalHost:4781", "signing:4780", "other"} {
			assert.Regexp(t, "^200 OK", getAs(t, host, address))
		}
		for _, host := range []string{"localhost.example", "192.0.2.1"} {
			assert.Regexp(t, "^403 .*--allow-host "+host, getAs(t, host, address))
		}
	}
}

func TestEmulatePrintsItsPublicURL(t *testing.T) {
	settings, page := newShell(t).emulate("--port", "0", "--public-url", "http://emulator:4780/")
	assert.Subset(t, settings, map[string]string{
		"BBSIGN_BASE_URL": "http://emulator:4780", "BBSIGN_PLAIN_HTTP": "1",
		"BBSIGN_TOKEN_URL": "http://emulator:4780/realms/bbsign/protocol/openid-connect/token",
	})
	assert.Regexp(t, "^200 OK", getAs(t, "emulator", strings.Replace(page, "emulator", "127.0.0.1", 1)))
}

func TestEmulateCreatesLabelKeys(t *testing.T) {
	s := newShell(t)
	settings, _ := s.emulate("--port", "0", "--label-key", "CRM, unit")
	c, err := client.New(client.WithEndpoints(settings["BBSIGN_BASE_URL"], settings["BBSIGN_TOKEN_URL"]),
		client.WithCredentials(settings["BBSIGN_CLIENT_ID"], settings["BBSIGN_CLIENT_SECRET"]))
	require.NoError(t, err)
	_, err = c.CreateEnvelope(t.Context(), client.CreateEnvelopeRequest{Title: "Lease", Labels: map[string]string{"crm": "7", "unit": "4B"}})
	require.NoError(t, err)
	_, err = c.CreateEnvelope(t.Context(), client.CreateEnvelopeRequest{Title: "Lease", Labels: map[string]string{"floor": "4"}})
	require.ErrorContains(t, err, "--label-key")
}

func TestEmulateNamesTheFlagThatIsWrong(t *testing.T) {
	s := newShell(t)
	taken := s.srv.URL[strings.LastIndex(s.srv.URL, ":")+1:]
	for args, want := range map[string]string{
		"--storage-port " + taken:                "another --storage-port",
		"--page-port " + taken:                   "another --page-port",
		"--listen 4780":                          "names no address",
		"--port 65535":                           "past 65535",
		"--port 5780 --page-port 5782":           "both take port 5782",
		"--listen 127.0.0.1:http":                "--listen",
		"--listen 127.0.0.1:" + taken:            "different ports",
		"--public-url emulator:4780":             "--public-url must be",
		"--public-url http://emulator/api/v1":    "no path",
		"--allow-host *":                         "not a host name",
		"--forward-to http://receiver.invalid/":  "--allow-host",
		"--label-key " + strings.Repeat("k", 51): "--label-key: label key",
	} {
		assert.Contains(t, s.fails(strings.Fields("emulate --port 0 "+args)...), want)
	}
}
