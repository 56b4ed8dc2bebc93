package bbsigntest_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestStartNamesTheWrongOption(t *testing.T) {
	for want, opt := range map[string]bbsigntest.Option{
		"WithAddress":         bbsigntest.WithAddress(""),
		"WithClientSecret":    bbsigntest.WithClientSecret(""),
		"WithDeliveryTimeout": bbsigntest.WithDeliveryTimeout(0),
		"WithLabelKeys":       bbsigntest.WithLabelKeys(" "),
		"WithUploadLimit":     bbsigntest.WithUploadLimit(0),
		"WithLogger":          bbsigntest.WithLogger(nil),
		"WithMiddleware":      bbsigntest.WithMiddleware(nil),
		"WithRetention":       bbsigntest.WithRetention(2*day, day),
	} {
		require.ErrorContains(t, errOf(bbsigntest.Start(opt)), want)
		assert.Panics(t, func() { bbsigntest.NewServer(opt) })
	}
}

func TestAddressAndSecretSurviveARestart(t *testing.T) {
	first := start(t, bbsigntest.WithClientSecret(secret))
	address := bbsigntest.WithAddress(strings.TrimPrefix(first.URL, "http://"))
	require.ErrorContains(t, errOf(bbsigntest.Start(address)), "listen tcp")

	first.Close()
	for range 20 {
		bbsigntest.NewServer(address).Close() // the port is free as soon as Close returns
	}
	second := start(t, address, bbsigntest.WithClientSecret(`"`+secret+"\"\r\n"))
	id := second.sent()
	assert.Equal(t, id, first.envelope(id).ID)
}

func TestLinksHaveTheCallersHostAndTheStoragePort(t *testing.T) {
	first := start(t)
	port := ok(url.Parse(first.document(first.sent()).DownloadURL)).Port()
	fixed := bbsigntest.WithStoragePort(uint16(ok(strconv.Atoi(port))))
	require.ErrorContains(t, errOf(bbsigntest.Start(fixed)), port)
	first.Close()

	f := start(t, fixed)
	byName := func(url string) string { return strings.Replace(url, "127.0.0.1", "localhost", 1) }
	link := ok(f.Client(client.WithEndpoints(byName(f.URL), byName(f.TokenURL))).ListEnvelopeDocuments(f.ctx, f.sent()))[0].DownloadURL
	assert.Equal(t, "localhost:"+port, ok(url.Parse(link)).Host)
	assert.Equal(t, 200, get(link).status)
}

func TestTheContractIsServed(t *testing.T) {
	got := get(start(t).URL + "/v3/api-docs")
	assert.Equal(t, 200, got.status)
	assert.Contains(t, got.body, `"operationId":"listEnvelopes"`)
}

func TestResetLeavesANewServer(t *testing.T) {
	f := start(t, bbsigntest.WithLabelKeys("crm"))
	e := f.listen(500)
	f.Advance(day)
	old := f.envelope(f.sent())
	f.Settle()
	f.FailNext("createEnvelope", client.Error{StatusCode: 500})
	f.CutNextDownload()

	f.Reset()
	assert.Empty(t, f.Calls())
	assert.Empty(t, f.Search(""))
	assert.Empty(t, f.Subscriptions())
	assert.WithinDuration(t, time.Now(), f.Now(), time.Hour)
	id := f.send(client.CreateEnvelopeRequest{Signers: twoSigners, Labels: map[string]string{"crm": "7"}})
	assert.NotEqual(t, old.OrgID, f.envelope(id).OrgID)
	require.NoError(t, get(f.document(id).DownloadURL).err)
	f.Advance(day)
	assert.Len(t, e.bodies, 1)
}

func (f *fixture) askForToken(grant, id, secret string) answer {
	form := url.Values{"grant_type": {grant}, "client_id": {id}, "client_secret": {secret}}
	return request(http.MethodPost, f.TokenURL, strings.NewReader(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

func (f *fixture) bearer() string {
	var token struct {
		Value string `json:"access_token"`
	}
	require.NoError(f.tb, json.Unmarshal([]byte(f.askForToken("client_credentials", f.ClientID, f.ClientSecret).body), &token))
	return "Bearer " + token.Value
}

func TestMalformedBodiesAreRefusedWithTheCause(t *testing.T) {
	f := start(t)
	const form, part = "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=file\r\n\r\n%PDF-\r\n"
	for _, test := range []struct{ path, contentType, body, want string }{
		{"envelopes", "text/plain", `{"title":"Lease"}`, "Content-Type"},
		{"envelopes", "application/json", `{"title":`, "not valid JSON"},
		{"envelopes", "application/json", `{"title":7}`, "title"},
		{"documents", "application/pdf", "%PDF-", "multipart/form-data"},
		{"documents", form, strings.Replace(part, "file", "pdf", 1) + "--b--", "one part, named file"},
		{"documents", form, part + part + "--b--", "must end after"},
		{"documents", form, part, "ended early"},
		{"verify/file", "application/pdf", "", "is empty"},
	} {
		got := request(http.MethodPost, f.URL+"/api/v1/"+test.path, strings.NewReader(test.body), "Content-Type", test.contentType, "Authorization", f.bearer())
		assert.Equal(t, 400, got.status, test.want)
		assert.Contains(t, got.body, test.want)
	}
}

func TestTokenEndpoint(t *testing.T) {
	f := start(t)
	ask := f.askForToken
	assert.Equal(t, answer{401, `{"error":"invalid_client"}`, nil}, ask("client_credentials", f.ClientID, "wrong"))
	assert.Equal(t, 401, ask("client_credentials", "wrong", f.ClientSecret).status)
	assert.Equal(t, 400, ask("password", f.ClientID, f.ClientSecret).status)

	bearer := f.bearer()
	api := func(path string) answer { return get(f.URL+"/api/v1/"+path, "Authorization", bearer) }

	assert.Contains(t, api("envelopes/"+f.sent()).body, `"expiresAt":null`)
	assert.Contains(t, api("envelopes/7").body, "VALIDATION_FAILED")
	assert.Contains(t, api("envelopes?size=many").body, "parameter size")
	assert.Contains(t, api("nothing").body, "NOT_FOUND")
	assert.Equal(t, answer{status: 401}, get(f.URL+"/api/v1/workspaces"))

	f.Advance(290 * time.Second)
	assert.Equal(t, 200, api("workspaces").status)
	f.Advance(10 * time.Second)
	assert.Equal(t, answer{status: 401}, api("workspaces"))
}

func TestEachRoleAddsToTheOneBefore(t *testing.T) {
	for role := bbsigntest.Viewer; role <= bbsigntest.Manager; role++ {
		f := start(t)
		c, done := f.Client(client.WithCredentials(f.Credentials(role))), f.completed()
		assert.Equal(t, role >= bbsigntest.Auditor, ok(c.ListEnvelopeDocuments(f.ctx, done))[0].SignedURL != "")
		for _, call := range []struct {
			needs  bbsigntest.Role
			err    error
			status int
			code   client.ErrorCode
		}{
			{bbsigntest.Auditor, errOf(c.GetEvidenceCertificate(f.ctx, done)), 404, client.ErrorCodeNotFound},
			{bbsigntest.Auditor, errOf(c.GetEvidenceLinks(f.ctx, done)), 404, client.ErrorCodeNotFound},
			{bbsigntest.Contributor, errOf(c.CreateEnvelope(f.ctx, client.CreateEnvelopeRequest{Title: "Lease"})), 404, client.ErrorCodeWorkspaceNotFound},
			{bbsigntest.Manager, c.CancelEnvelope(f.ctx, f.sent()), 403, ""},
		} {
			if role >= call.needs {
				require.NoError(t, call.err)
			} else {
				f.refused(call.err, call.status, call.code)
			}
		}
	}
}

func TestCallsCountsRequestsByOperation(t *testing.T) {
	f := start(t)
	id := f.completed()
	ok(f.c.DownloadEvidence(f.ctx, id, io.Discard, io.Discard))
	assert.Subset(t, f.Calls(), map[string]int{"token": 1, "downloadEvidenceCertificate": 1, "download": 2})

	f.ResetCalls()
	f.envelope(id)
	assert.Equal(t, map[string]int{"getEnvelope": 1}, f.Calls())
}

func TestWorkspacesAndAgreement(t *testing.T) {
	f := start(t, bbsigntest.WithWorkspaces("Legal"))
	spaces := ok(f.c.ListWorkspaces(f.ctx))
	require.Len(t, spaces, 2)
	assert.Equal(t, []bool{true, false}, []bool{spaces[0].IsGeneral, spaces[1].IsGeneral})

	assert.Equal(t, "General", f.envelope(f.sent()).WorkspaceName)
	legal := f.send(client.CreateEnvelopeRequest{Signers: twoSigners, WorkspaceID: spaces[1].ID})
	assert.Equal(t, []string{legal}, f.list(client.ListEnvelopesParams{WorkspaceID: spaces[1].ID}))
	assert.Equal(t, &client.EnvelopeStats{Total: 1, Sent: 1}, ok(f.c.GetEnvelopeStats(f.ctx, client.GetEnvelopeStatsParams{WorkspaceID: spaces[1].ID})))
	assert.Empty(t, f.list(client.ListEnvelopesParams{WorkspaceID: absentID}))

	agreement := ok(f.c.GetAgreementCopy(f.ctx, bbsigntest.AgreementCopyID))
	assert.Equal(t, hash(agreement.Content), agreement.ContentSHA256)
	f.refused(errOf(f.c.GetAgreementCopy(f.ctx, absentID)), 404, client.ErrorCodeNotFound)
}

func TestWhatFallsDueAlsoRunsAsRealTimePasses(t *testing.T) {
	f := start(t)
	arrived := make(chan struct{})
	f.subscribe(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { close(arrived) }), bbsigntest.WithTypes(events.TypeEnvelopeCompleted))
	id := f.sent()
	require.NoError(t, f.DelayCertificate(id, time.Hour+20*time.Millisecond))
	f.signed(id)
	f.Advance(time.Hour)
	select {
	case <-arrived:
	case <-time.After(10 * time.Second):
		t.Fatal("the certificate was not issued")
	}
	assert.Panics(t, func() { f.Advance(-time.Second) })
}

func TestCloseBreaksOffADelivery(t *testing.T) {
	f := start(t)
	arrived := make(chan struct{})
	sub := f.subscribe(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		ok(io.ReadAll(r.Body))
		close(arrived)
		<-r.Context().Done()
	}))
	f.sent()
	f.sent()
	<-arrived
	f.Close()
	require.ErrorIs(t, sub.Deliveries()[0].Attempts[0].Err, context.Canceled)
	assert.Equal(t, bbsigntest.Pending, sub.Deliveries()[1].Status)
}

func TestConcurrentUse(t *testing.T) {
	f := start(t)
	e := f.listen(200, bbsigntest.WithTypes(events.TypeEnvelopeCompleted))
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			for range 5 {
				if err := f.SignAll(f.send(client.CreateEnvelopeRequest{Signers: twoSigners})); err != nil {
					t.Error(err)
				}
				f.Advance(time.Second)
				e.Rotate()
				assert.NotEmpty(t, e.Deliveries())
			}
		})
	}
	users.Wait()
	assert.Len(t, e.bodies, 40)
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		srv := bbsigntest.NewServer()
		ok(srv.Client().ListWorkspaces(b.Context()))
		srv.Close()
	}
}
