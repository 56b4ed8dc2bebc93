package client_test

import (
	"fmt"
	"io"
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
		{"http://sign.example", good, "the API URL is plain HTTP"},
		{good, "http://127.0.0.1.example", "the token URL is plain HTTP"},
		{"", good, "not an absolute"},
		{"sign.example", good, "not an absolute"},
		{`"` + good, good, "the API URL has a quote at one end only"},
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
	t.Setenv("BBSIGN_TOKEN_URL", "'"+f.url+"/token'\n")
	t.Setenv("BBSIGN_CLIENT_ID", ` "me"`)
	t.Setenv("BBSIGN_CLIENT_SECRET", "\ufeff'mine'\r\n")
	for _, opts := range [][]client.Option{nil, {client.WithCredentials(`"me"`, "“mine”\n")}} {
		c, err := client.New(opts...)
		require.NoError(t, err)
		_, err = c.GetEnvelope(t.Context(), someID)
		require.NoError(t, err)
	}

	t.Setenv("BBSIGN_CLIENT_SECRET", "")
	c, err := client.New()
	require.NoError(t, err)
	_, err = c.GetEnvelope(t.Context(), someID)
	require.ErrorContains(t, err, "set both BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET")
	t.Setenv("BBSIGN_CLIENT_SECRET", "hunter2\u200b")
	_, err = client.New()
	require.ErrorContains(t, err, "BBSIGN_CLIENT_SECRET has an invisible character")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestPlainHTTPIsNeverForProduction(t *testing.T) {
	const emulator = "http://emulator:8025"
	for _, tc := range []struct{ variable, api, token, want string }{
		{"1", emulator, emulator, ""},
		{`"TRUE"` + "\r", emulator, emulator, ""},
		{"", emulator, emulator, "BBSIGN_PLAIN_HTTP=1 or pass WithPlainHTTP"},
		{"0", emulator, emulator, "BBSIGN_PLAIN_HTTP=1"},
		{"please", emulator, emulator, "BBSIGN_PLAIN_HTTP must be 1 or 0"},
		{"1", "http://Sign-API.BinaryBridges.co.:80", emulator, "never allowed"},
		{"1", emulator, "http://auth.binarybridges.co/token", "never allowed"},
		{"1", emulator, client.DefaultTokenURL, "never allowed"},
		{"1", client.DefaultAPIURL, emulator, "never allowed"},
	} {
		t.Setenv("BBSIGN_PLAIN_HTTP", tc.variable)
		_, err := client.New(client.WithEndpoints(tc.api, tc.token)) // which makes no request
		if tc.want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, tc.want, tc)
		}
	}
}

func TestPlainHTTPCoversLinksAndTheirRedirects(t *testing.T) {
	f := newFake(t, inTurn(answer(307, "", "Location", "http://other-storage/file"), serveFile(signedPDF))) // all in memory
	doc := client.Document{SignedURL: "http://storage/file"}
	_, err := f.DownloadSigned(t.Context(), someID, doc, io.Discard)
	require.ErrorContains(t, err, "the download link is plain HTTP")
	f.connect(t, []client.Option{client.WithPlainHTTP()})
	_, err = f.DownloadSigned(t.Context(), someID, doc, io.Discard)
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

func TestTextThatIsNotUTF8IsRefused(t *testing.T) {
	f := newFake(t, success)
	for field, req := range map[string]client.CreateEnvelopeRequest{
		"Name":   {Signers: []client.CreateSignerSpec{{Name: "Pe\xf1a"}}},
		"Labels": {Labels: map[string]string{"a\xf1o": "2027"}},
	} {
		_, err := f.CreateEnvelope(t.Context(), req)
		require.ErrorIs(t, err, client.ErrInvalidArgument)
		require.ErrorContains(t, err, field+" is not UTF-8")
	}
}
