package page_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/page"
)

type site struct {
	t   testing.TB
	srv *bbsigntest.Server
	url string
}

func newSite(t testing.TB) site {
	srv := bbsigntest.NewServer()
	t.Cleanup(srv.Close)
	server := httptest.NewServer(page.New(srv, page.Secret{Value: "given secret", Hidden: true}))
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
	r.Host = header.Get("Host")
	answer, err := http.DefaultClient.Do(r)
	require.NoError(s.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(s.t, err)
	return reply{answer.StatusCode, answer.Header, string(body)}
}

func (s site) get(path string) reply { return s.request(http.MethodGet, path, nil, nil) }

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
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://localhost:1"}}, {"Host": {"rebound.example"}}} {
		assert.Equal(t, http.StatusForbidden, s.request(http.MethodPost, "/envelopes", nil, header).status, header)
	}
	assert.Equal(t, http.StatusForbidden, s.request(http.MethodGet, "/", nil, http.Header{"Host": {"localhost.example"}}).status)
	assert.Equal(t, http.StatusMethodNotAllowed, s.get("/envelopes").status)

	home := s.request(http.MethodGet, "/", nil, http.Header{"Host": {"LocalHost:4781"}})
	assert.Contains(t, home.body, "No envelopes yet")
	assert.Contains(t, home.header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestSubscriptionUsesTheGivenSecretAndHidesIt(t *testing.T) {
	s := newSite(t)
	form := url.Values{"url": {s.url + "/hook"}}
	assert.Contains(t, s.request(http.MethodPost, "/subscriptions", form, nil).body, "at least one event type")
	form.Set("type", "envelope.sent")
	require.Equal(t, http.StatusOK, s.request(http.MethodPost, "/subscriptions", form, nil).status)
	sub := s.srv.Subscriptions()[0]
	assert.Equal(t, "given secret", sub.Secret())
	assert.NotContains(t, s.get("/").body, "given secret")

	s.request(http.MethodPost, "/subscriptions/"+sub.ID()+"/remove", nil, nil)
	assert.Empty(t, s.srv.Subscriptions())
	assert.Equal(t, http.StatusUnprocessableEntity, s.request(http.MethodPost, "/subscriptions/"+sub.ID()+"/test", nil, nil).status)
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
			for b.Loop() {
				require.Equal(b, http.StatusOK, s.get("/").status)
			}
		})
	}
}
