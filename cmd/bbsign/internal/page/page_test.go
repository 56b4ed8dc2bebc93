package page_test

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/page"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

type site struct {
	t   testing.TB
	srv *bbsigntest.Server
	url string
}

func newSite(t testing.TB) site {
	srv := bbsigntest.NewServer()
	t.Cleanup(srv.Close)
	server := httptest.NewServer(page.New(srv, page.Settings{Secret: "given secret", HideSecret: true}))
	t.Cleanup(server.Close)
	return site{t, srv, server.URL}
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (s site) request(method, path string, form url.Values, header http.Header) reply {
	r, err := http.NewRequest(method, s.url+path, strings.NewReader(form.Encode()))
	require.NoError(s.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	maps.Copy(r.Header, header)
	answer, err := http.DefaultClient.Do(r)
	require.NoError(s.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(s.t, err)
	return reply{answer.StatusCode, answer.Header, string(body)}
}

func (s site) get(path string) reply { return s.request(http.MethodGet, path, nil, nil) }

func (s site) post(path string, form url.Values) reply {
	return s.request(http.MethodPost, path, form, nil)
}

// fill adds envelopes, each with one delivery.
func (s site) fill(n int) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	s.srv.Subscribe(receiver.URL)
	for range n {
		_, err := s.srv.Seed(bbsigntest.Sample{})
		require.NoError(s.t, err)
	}
	s.srv.Settle()
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newSite(t)
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://localhost:1"}}} {
		assert.Equal(t, http.StatusForbidden, s.request(http.MethodPost, "/envelopes", nil, header).status, header)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, s.get("/envelopes").status)

	home := s.get("/")
	assert.Contains(t, home.body, "No envelopes here")
	assert.Contains(t, home.header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestEachSubscriptionGetsASecretOfItsOwnUnlessAsked(t *testing.T) {
	s := newSite(t)
	form := url.Values{"url": {s.url + "/hook"}}
	assert.Contains(t, s.post("/subscriptions", form).body, "at least one event type")
	form.Set("type", "envelope.sent")
	s.post("/subscriptions", form)
	s.post("/subscriptions", form)
	s.post("/subscriptions?shared=on", form)
	subs, home := s.srv.Subscriptions(), s.get("/").body
	assert.NotEqual(t, subs[0].Secret(), subs[1].Secret())
	assert.Contains(t, html.UnescapeString(home), subs[1].Secret())
	assert.Equal(t, "given secret", subs[2].Secret())
	assert.NotContains(t, home, "given secret")
}

func TestRefusalsAreInPlainWords(t *testing.T) {
	s := newSite(t)
	id, err := s.srv.Seed(bbsigntest.Sample{})
	require.NoError(t, err)
	require.NoError(t, s.srv.Cancel(id))
	unknownPath := s.srv.Subscribe(s.url + "/hook")
	for path, want := range map[string]string{
		"/envelopes/" + id + "/sign":                                "the envelope is already cancelled",
		"/envelopes/7/sign":                                         "that envelope is gone",
		"/envelopes?expires=soon":                                   "not a length of time",
		"/subscriptions?type=envelope.sent&url=http://api.invalid/": "--allow-host",
		"/subscriptions?type=envelope.sent&url=localhost:8080":      "such as http://localhost:8080",
		"/subscriptions/7/test":                                     "has been removed",
		"/subscriptions/" + unknownPath.ID() + "/test":              "answered 404 Not Found, and only 2xx",
		"/clock/next-retry":                                         "no retry is waiting",
	} {
		refusal := s.post(path, nil)
		assert.Equal(t, http.StatusUnprocessableEntity, refusal.status, path)
		assert.Contains(t, refusal.body, want)
		assert.NotContains(t, refusal.body, "bbsigntest")
	}
}

func TestCardsShowFaultsAndAPassedExpiry(t *testing.T) {
	s := newSite(t)
	s.post("/subscriptions?type=envelope.sent&duplicates=on&reordering=on", url.Values{"url": {s.url}})
	s.post("/envelopes", nil)
	late := s.srv.Search("")[0]
	s.post("/faults?fault=delaySignedCopies&by=1d&envelope="+late, nil)
	s.post("/envelopes/"+late+"/sign", nil)
	home := s.get("/").body
	for _, want := range []string{"every event is sent twice", "held until the time moves", "Faults: late signed copies", "Signed copies preparing · certificate issued"} {
		assert.Contains(t, home, want)
	}
	assert.NotContains(t, home, "Reissue")

	s.post("/envelopes?expires=1h", nil)
	s.post("/clock/advance?by=1h", nil)
	home = s.get("/").body
	assert.Contains(t, home, "past its expiry, so nobody can sign")
	assert.NotContains(t, home, "Sign all")
	assert.Contains(t, s.post("/envelopes/"+s.srv.Search("")[0]+"/sign", nil).body, "the envelope is past its expiry")
}

func TestThePageUsesUpNoFault(t *testing.T) {
	s := newSite(t)
	s.fill(1)
	assert.Contains(t, s.post("/faults?fault=failNext&status=500&operation=listEnvelopes", nil).body, "The next listEnvelopes request")
	assert.Contains(t, s.get("/").body, "Service agreement")
	_, err := s.srv.Client(client.WithMaxRetries(0)).ListEnvelopes(t.Context(), client.ListEnvelopesParams{})
	require.ErrorContains(t, err, "500")
}

func TestEveryFaultButtonWorks(t *testing.T) {
	s := newSite(t)
	s.fill(2)
	failed := s.srv.Search("")[0]
	require.NoError(t, s.srv.FailCertificate(failed))
	require.NoError(t, s.srv.SignAll(failed))
	buttons := regexp.MustCompile(`data-post="(/faults[^"]+)"`).FindAllStringSubmatch(s.get("/").body, -1)
	require.Len(t, buttons, 19)
	for _, button := range buttons {
		path := html.UnescapeString(button[1])
		if regexp.MustCompile(`failNext|NextRe`).MatchString(path) {
			path += "&operation=token" // from the form's list
		}
		done := s.post(path, nil)
		assert.Equal(t, http.StatusOK, done.status, done.body)
	}
}

func TestADeliveryIsDownloadedAndRepeatedByteForByte(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	s := newSite(t)
	var bodies []string
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.True(t, webhooks.Verify(r.Header.Get(webhooks.SignatureHeader), body, "before rotation"))
		assert.Equal(t, "it's=[1]", r.URL.RawQuery)
		bodies = append(bodies, string(body))
	}))
	defer receiver.Close()
	sub := s.srv.Subscribe(receiver.URL+"?it's=[1]", bbsigntest.WithSecret("before rotation"))
	_, err := s.srv.Seed(bbsigntest.Sample{Title: "Peña\u00a0100%s 'o' \"q\" \\n $(false) `false` \u009b\u202e</pre>"})
	require.NoError(t, err)
	s.srv.Settle()
	sub.Rotate()

	command := html.UnescapeString(regexp.MustCompile(`(?s)exact curl">(.*?)</pre>`).FindStringSubmatch(s.get("/").body)[1])
	assert.Regexp(t, `^[ -~\n]+$`, command)
	out, err := exec.Command("sh", "-c", command).CombinedOutput()
	require.NoError(t, err, "%s", out)
	receiver.Close()
	sent := sub.Deliveries()[0]
	assert.Equal(t, []string{sent.Body, sent.Body}, bodies)
	assert.Equal(t, sent.Body, s.get("/subscriptions/"+sub.ID()+"/deliveries/"+sent.EventID).body)
}

func TestLongListsComeInPages(t *testing.T) {
	s := newSite(t)
	s.fill(32)
	for query, want := range map[string][3]int{
		"":                          {10, 25, 2},
		"?envelopes=3&deliveries=1": {2, 7, 0},
		"?envelopes=9&deliveries=9": {0, 0, 0},
		"?envelopes=-1&q=nothing":   {0, 25, 1},
	} {
		body := s.get("/" + query).body
		got := [3]int{strings.Count(body, `<article id="envelope-`), strings.Count(body, `<details id="delivery-`), strings.Count(body, `rel="next"`)}
		assert.Equal(t, want, got, query)
	}
}

func BenchmarkPage(b *testing.B) {
	for _, envelopes := range []int{100, 1000, 10_000} {
		b.Run(strconv.Itoa(envelopes), func(b *testing.B) {
			s := newSite(b)
			s.fill(envelopes)
			for name, path := range map[string]string{"newest": "/", "filtered": "/?q=nothing&status=FAILED"} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.Equal(b, http.StatusOK, s.get(path).status)
					}
				})
			}
		})
	}
}
