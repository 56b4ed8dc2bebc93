package control_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

type script struct {
	t   *testing.T
	srv *bbsigntest.Server
	url string
}

func newScript(t *testing.T, standing ...control.Subscription) script {
	srv := bbsigntest.NewServer()
	t.Cleanup(srv.Close)
	server := httptest.NewServer(control.New(srv, standing))
	t.Cleanup(server.Close)
	return script{t, srv, server.URL + control.Prefix}
}

// call makes a request such as "POST reset". A header is a name and a value.
func (s script) call(route, body string, header ...string) (status int, answer string) {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.True(s.t, json.Valid(text), "%s", text)
	return response.StatusCode, string(text)
}

func decoded[T any](s script, route, body string) (value T) {
	s.t.Helper()
	status, answer := s.call(route, body)
	require.Equal(s.t, http.StatusOK, status, answer)
	require.NoError(s.t, json.Unmarshal([]byte(answer), &value))
	return value
}

func (s script) post(path, body string) map[string]string {
	s.t.Helper()
	return decoded[map[string]string](s, "POST "+path, body)
}

func (s script) envelope(id string) *client.Envelope {
	e, err := s.srv.Envelope(id)
	require.NoError(s.t, err)
	return e
}

func receiver(t *testing.T, status int) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "said so", status) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAScriptPlaysTheSigners(t *testing.T) {
	s := newScript(t)
	id := s.post("envelopes", "\ufeff"+`{"title": "Cesión", "otp": true, "sequential": true, "draft": true, "labels": {"crm": "7"},
		"signers": [{"name": "Ana", "email": "ana+1@example.com"}, {"name": "Luis", "email": "luis@example.com"}],
		"files": [{"name": "a.pdf", "content": "`+base64.StdEncoding.EncodeToString(bbsigntest.PDF("A"))+`"}]}`+"\r\n")["id"]
	path := "envelopes/" + id
	assert.Equal(t, "SENT", s.post(path+"/send", "")["status"])
	s.post(path+"/view", "")
	e := s.envelope(id)
	assert.Equal(t, "Cesión VIEWED PENDING", fmt.Sprint(e.Title, " ", e.Signers[0].Status, " ", e.Signers[1].Status))

	mail := func() []map[string]string { return decoded[[]map[string]string](s, "GET "+path+"/mail", "") }
	assert.Empty(t, mail()[1]["token"])
	_, err := s.srv.Client().RequestSigningOTP(t.Context(), mail()[0]["token"])
	require.NoError(t, err)
	assert.Regexp(t, `^\d{6}$`, mail()[0]["code"])

	assert.Equal(t, "IN_PROGRESS", s.post(path+"/sign?signer=Ana+1@example.com", "")["status"])
	assert.Equal(t, "COMPLETED", s.post(path+"/sign", "")["status"])
	for move, want := range map[string]string{"expire": "EXPIRED", "cancel": "CANCELLED"} {
		assert.Equal(t, want, s.post("envelopes/"+s.post("envelopes", "")["id"]+"/"+move, "")["status"])
	}
}

type delivery struct {
	Type, Body string
	Attempts   []struct {
		Status            int
		Signature, Answer string
	}
}

func TestAScriptReadsDeliveriesAndMovesTime(t *testing.T) {
	s := newScript(t)
	assert.Empty(t, decoded[[]delivery](s, "GET deliveries", ""))
	s.post("subscriptions", `{"url": "`+receiver(t, 200)+`", "duplicates": true, "secret": "mine"}`)
	secret := s.post("subscriptions", `{"url": "`+receiver(t, 500)+`", "types": ["envelope.sent"]}`)["secret"]
	id := s.post("envelopes", "")["id"]
	s.post("envelopes/"+s.post("envelopes", "")["id"]+"/cancel", "")
	s.post("advance?by=2m", "")

	assert.Len(t, decoded[[]delivery](s, "GET deliveries", ""), 5)
	assert.Len(t, decoded[[]delivery](s, "GET deliveries?type=envelope.cancelled&status=", ""), 1)
	found := decoded[[]delivery](s, "GET deliveries?status=retrying&envelope="+id, "")
	require.Len(t, found, 1)
	require.Len(t, found[0].Attempts, 2)
	last := found[0].Attempts[1]
	assert.Equal(t, "envelope.sent 500 said so\n", fmt.Sprint(found[0].Type, " ", last.Status, " ", last.Answer))
	assert.True(t, webhooks.Verify(last.Signature, []byte(found[0].Body), secret))

	twice := decoded[[]delivery](s, "GET deliveries?status=DELIVERED&envelope="+id, "")[0]
	assert.True(t, webhooks.Verify(twice.Attempts[1].Signature, []byte(twice.Body), "mine"))
}

func TestResetKeepsOnlyTheStandingSubscriptions(t *testing.T) {
	standing := control.Subscription{URL: receiver(t, 200), Secret: "standing"}
	s := newScript(t, standing)
	s.post("subscriptions", `{"url": "`+standing.URL+`"}`)
	s.post("envelopes", "")
	s.post("advance?by=31d", "")
	s.post("reset", "{}")

	assert.Empty(t, s.srv.Search(""))
	assert.WithinDuration(t, time.Now(), decoded[struct{ Now time.Time }](s, "GET health", "").Now, time.Hour)
	require.Len(t, s.srv.Subscriptions(), 1)
	assert.Equal(t, "standing", s.srv.Subscriptions()[0].Secret())
}

func TestFaultsTakeEffect(t *testing.T) {
	s := newScript(t)
	c := s.srv.Client(client.WithMaxRetries(0))
	s.post("faults", `{"fault": "FailNext", "operation": "listworkspaces", "status": 429, "code": "RATE_LIMITED", "retryAfter": 7}`)
	_, err := c.ListWorkspaces(t.Context())
	var refusal *client.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "429 RATE_LIMITED 7s", fmt.Sprint(refusal.StatusCode, " ", refusal.Code, " ", refusal.RetryAfter))

	id := s.post("envelopes", "")["id"]
	s.post("faults", `{"fault": "delayCertificate", "envelope": "`+id+`", "by": "3h"}`)
	s.post("envelopes/"+id+"/sign", "")
	for _, want := range []events.EvidenceStatus{"PENDING", "PENDING", "ISSUED"} {
		certificate, err := c.GetEvidenceCertificate(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, certificate.Status)
		s.post("advance?by=2h", "")
	}
}

func TestEveryFaultOfTheServerHasARoute(t *testing.T) {
	s := newScript(t)
	isFault := regexp.MustCompile(`^(Fail|Delay|Lose|Drop|Cut|Corrupt|Omit|Forget|Expire).`)
	for method := range reflect.TypeFor[*bbsigntest.Server]().Methods() {
		if isFault.MatchString(method.Name) {
			body := map[string]any{"fault": method.Name}
			values := map[string]any{"envelope": s.post("envelopes", "")["id"], "operation": "download", "by": "1m", "status": 500}
			for { // each refusal names the next field that the fault needs
				text, err := json.Marshal(body)
				require.NoError(t, err)
				status, answer := s.call("POST faults", string(text))
				needed := regexp.MustCompile(`needs the field \\"(\w+)`).FindStringSubmatch(answer)
				if needed == nil {
					assert.Equal(t, http.StatusOK, status, answer)
					break
				}
				body[needed[1]] = values[needed[1]]
			}
		}
	}
	for _, operation := range control.Operations() {
		s.post("faults", `{"fault": "loseNextReply", "operation": "`+operation+`"}`)
	}
	assert.Contains(t, control.Operations(), "createEnvelope")
}

func TestRefusalsNameTheCause(t *testing.T) {
	s := newScript(t)
	draft := "envelopes/" + s.post("envelopes", `{"draft": true}`)["id"]
	s.post("advance?by=7000d", "")
	for _, test := range []struct {
		route, body string
		status      int
		want        string
	}{
		{"POST envelopes", `{"titel": "Lease"}`, 400, "titel"},
		{"POST envelopes", `title=Lease`, 400, "not the JSON"},
		{"POST envelopes", `{} {}`, 400, "more than one"},
		{"POST envelopes", "{\"title\": \"Pe\xf1a\"}", 400, "not UTF-8"},
		{"POST envelopes", `{"signers": [{"name": "Ana"}]}`, 400, "e-mail address"},
		{"POST envelopes/7/sign", "", 404, "does not exist"},
		{"POST " + draft + "/sign", "", 409, "is DRAFT"},
		{"POST " + draft + "/view", "", 409, "no signer is waiting"},
		{"POST " + draft + "/sign?signer=", "", 400, "signer is empty"},
		{"POST " + draft + "/sign?signer=eve@example.com", "", 409, "has no signer"},
		{"POST advance", "", 400, "such as 90s"},
		{"POST advance?by=7000d", "", 400, "20 years ahead"},
		{"GET advance?by=1m", "", 404, "check the method"},
		{"GET deliveries?status=failed", "", 400, "ABANDONED"},
		{"POST subscriptions", `{"url": "http://receiver.invalid/"}`, 400, "--allow-host receiver.invalid"},
		{"POST faults", `{"fault": "explode"}`, 400, "failNext"},
		{"POST faults", `{"fault": "failNext", "operation": "create", "status": 500}`, 400, "createEnvelope"},
		{"POST faults", `{"fault": "failNext", "operation": "token", "status": 200}`, 400, "4xx or 5xx"},
		{"POST faults", `{"fault": "failSealing", "envelope": "7"}`, 404, "does not exist"},
		{"POST faults", `{"fault": "cutNextDownload", "envelope": "7"}`, 400, "does not take the field"},
		{"POST faults", `{"fault": "failNext", "quota": "envelopes"}`, 400, "must be an object, not string"},
		{"POST faults", `{"fault": "failNext", "retryAfter": -5}`, 400, "must be a whole number"},
		{"POST envelopes", `{"otp": "yes"}`, 400, "must be true or false"},
		{"POST envelopes", `{"expiresAt": "2040-01-31"}`, 400, "a time such as"},
		{"POST envelopes?draft=true", "", 400, "no parameters"},
		{"POST " + draft + "/sign", `{"signer": "ana@example.com"}`, 400, "no body, and only ?signer="},
		{"POST " + draft + "/sign?email=ana@example.com", "", 400, "is unknown"},
		{"POST " + draft + "/sign?signer=a&signer=b", "", 400, "more than once"},
		{"POST " + draft + "/sign?signer=a;b", "", 400, "malformed"},
		{"POST " + draft + "/cancel?signer=ana@example.com", "", 400, "no parameters"},
		{"GET deliveries?envelope=7", "", 404, "does not exist"},
		{"GET deliveries?type=completed", "", 400, "envelope.completed"},
	} {
		status, answer := s.call(test.route, test.body)
		assert.Equal(t, test.status, status, answer)
		assert.Contains(t, answer, test.want)
	}
}

func TestOtherOriginsAreRefused(t *testing.T) {
	s := newScript(t)
	for _, route := range []string{"POST envelopes", "GET deliveries"} {
		for _, header := range [][]string{{"Sec-Fetch-Site", "same-site"}, {"Origin", "http://localhost:1"}} {
			status, _ := s.call(route, "", header...)
			assert.Equal(t, http.StatusForbidden, status, route)
		}
	}
	assert.Empty(t, s.srv.Search(""))
}

func TestLengthsOfTimeAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]time.Duration{"0": 0, "90s": 90 * time.Second, " 2H 30M ": 150 * time.Minute, "31d": 744 * time.Hour, "1d 0.5h": 1470 * time.Minute} {
		got, err := control.ParseDuration(typed)
		require.NoError(t, err)
		assert.Equal(t, want, got, typed)
	}
	for _, typed := range []string{"", "5", "-1h", "1d-1h", "d", "2 months", "99999999d", "2500000h"} {
		_, err := control.ParseDuration(typed)
		require.ErrorContains(t, err, "not a length of time", typed)
	}
}
