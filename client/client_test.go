package client_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestNewRefusesUnsafeEndpoints(t *testing.T) {
	const good = "https://sign.example"
	for _, tc := range []struct{ api, token, want string }{
		{good, "", "needs its own token URL"},
		{"http://sign.example", good, "API URL (BBSIGN_BASE_URL or WithEndpoints) is plain HTTP"},
		{good, "http://127.0.0.1.example", "token URL (BBSIGN_TOKEN_URL or WithEndpoints) is plain HTTP"},
		{"", good, "not an absolute"},
		{"sign.example", good, "not an absolute"},
		{`"` + good + `"`, good, "quotes"},
		{"https://me:hunter2@sign.example", good, "must not have a user"},
	} {
		_, err := client.New(client.WithEndpoints(tc.api, tc.token))
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for _, loopback := range []string{"http://LOCALHOST:1", "http://[::1]:1", "HTTP://127.0.0.2"} {
		_, err := client.New(client.WithEndpoints(loopback, loopback))
		require.NoError(t, err)
	}
}

func TestSettingsComeFromTheEnvironmentAsPeopleSaveThem(t *testing.T) {
	f := newTCPFake(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/gateway/sign/api/v1/envelopes/"+someID, r.URL.Path)
		success(w, r)
	})
	f.token = func(w http.ResponseWriter, r *http.Request) {
		assert.NoError(t, r.ParseForm())
		assert.Equal(t, "client_id=me&client_secret=mine&grant_type=client_credentials", r.PostForm.Encode())
		f.grant(w)
	}
	t.Setenv("BBSIGN_BASE_URL", f.url+"/gateway/sign/\r\n")
	t.Setenv("BBSIGN_TOKEN_URL", f.url+"/token\n")
	t.Setenv("BBSIGN_CLIENT_ID", " me")
	t.Setenv("BBSIGN_CLIENT_SECRET", "\ufeffmine\r\n")
	c, err := client.New()
	require.NoError(t, err)
	_, err = c.GetEnvelope(t.Context(), someID)
	require.NoError(t, err)
}

func TestPrintingAClientHidesItsSecrets(t *testing.T) {
	f := newTCPFake(t, success)
	_, err := f.GetEnvelope(t.Context(), someID)
	require.NoError(t, err)
	printed := fmt.Sprintf("%[1]v %+[1]v %#[1]v %+[2]v %#[2]v", f.Client, *f.Client)
	assert.NotContains(t, printed, clientSecret)
	assert.NotContains(t, printed, "bearer-1")
}

func TestRedirectsTakeNoCredentialElsewhere(t *testing.T) {
	elsewhere := newTCPFake(t, success)
	redirect := answer(http.StatusTemporaryRedirect, "", "Location", elsewhere.url)
	own := &http.Client{}
	f := newTCPFake(t, redirect, client.WithHTTPClient(own))
	var refusal *client.Error

	f.token = redirect
	_, err := f.GetEnvelope(t.Context(), someID)
	require.ErrorAs(t, err, &refusal)
	f.token = nil
	_, err = f.GetEnvelope(t.Context(), someID)
	require.ErrorAs(t, err, &refusal)

	assert.Zero(t, elsewhere.calls.Load())
	assert.Nil(t, own.CheckRedirect, "the caller's client is untouched")
}
