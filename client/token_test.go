package client_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func (f *fake) read(ctx context.Context) error {
	_, err := f.GetEnvelope(ctx, someID)
	return err
}

func (f *fake) write(ctx context.Context) error {
	_, err := f.CreateEnvelope(ctx, client.CreateEnvelopeRequest{Title: "T"})
	return err
}

func TestATokenIsCachedAndRenewedBeforeItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, success)
		for _, step := range []struct {
			after time.Duration
			want  int32
		}{{0, 1}, {260 * time.Second, 1}, {20 * time.Second, 2}} {
			time.Sleep(step.after)
			require.NoError(t, f.read(t.Context()))
			assert.Equal(t, step.want, f.tokens.Load())
		}
	})
}

func TestCallersShareATokenRequestAndNotTheirDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, success)
		f.token = func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(10 * time.Second)
			f.grant(w)
		}
		start := time.Now()
		var callers sync.WaitGroup
		callers.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			err := f.read(ctx)
			assert.Equal(t, time.Second, time.Since(start))
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		})
		synctest.Wait()
		for range 20 {
			callers.Go(func() { assert.NoError(t, f.read(t.Context())) })
		}
		callers.Wait()
		assert.EqualValues(t, 1, f.tokens.Load())
	})
}

func TestA401RenewsOnceAndRepeatsOnce(t *testing.T) {
	f := newTCPFake(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer bearer-1" {
			answer(401, "")(w, r)
		} else {
			success(w, r)
		}
	}, client.WithMaxRetries(0))
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { assert.NoError(t, f.write(t.Context())) })
	}
	callers.Wait()
	assert.EqualValues(t, 2, f.tokens.Load())

	f = newTCPFake(t, answer(401, ""))
	require.ErrorIs(t, f.write(t.Context()), client.ErrUnauthorized)
	assert.EqualValues(t, 2, f.calls.Load())
}

func TestBadCredentialsSayWhatToSet(t *testing.T) {
	missing := newTCPFake(t, answer(204, ""), client.WithCredentials("id", ""))
	wrong := newTCPFake(t, success)
	wrong.token = answer(400, `{"error":"invalid_client","error_description":"not `+clientSecret+`"}`, "Content-Type", "application/json")
	for _, f := range []*fake{missing, wrong} {
		err := f.write(t.Context())
		require.ErrorIs(t, err, client.ErrUnauthorized)
		require.ErrorContains(t, err, "the client id and the client secret")
		require.NotErrorIs(t, err, client.ErrOutcomeUnknown)
		assert.NotContains(t, err.Error(), clientSecret)
	}
	assert.EqualValues(t, 1, wrong.tokens.Load())
	require.NoError(t, missing.RecordDocumentOpened(t.Context(), signingToken), "public operations need none")
}

func TestATokenEndpointThatFailsOrHangsIsRetriedEvenForAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, success)
		f.token = inTurn(answer(502, ""), hang, cut, func(w http.ResponseWriter, _ *http.Request) { f.grant(w) })
		require.NoError(t, f.write(t.Context()))
		assert.EqualValues(t, 1, f.calls.Load())
	})
}

func TestAMissingTokenEndpointIsNotAMissingEnvelope(t *testing.T) {
	f := newTCPFake(t, success)
	f.token = answer(404, "")
	err := f.read(t.Context())
	require.ErrorContains(t, err, "the token endpoint answered 404")
	require.NotErrorIs(t, err, client.ErrNotFound)
}

func TestTokenSource(t *testing.T) {
	f := newTCPFake(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer own", r.Header.Get("Authorization"))
		success(w, r)
	})
	f.connect(t, []client.Option{
		client.WithEndpoints(f.url, ""),
		client.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "own\n"})),
	})
	require.NoError(t, f.read(t.Context()))
	assert.Zero(t, f.tokens.Load())
}

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

func TestATokenSourcesFailureIsRetriedAndCleaned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, asked := newFake(t, success), 0
		f.connect(t, []client.Option{client.WithTokenSource(tokenFunc(func() (*oauth2.Token, error) {
			asked++
			return nil, &oauth2.RetrieveError{Response: &http.Response{StatusCode: http.StatusServiceUnavailable}, Body: []byte("client_secret=hunter2")}
		}))})
		require.EqualError(t, f.read(t.Context()), "client: GetEnvelope: getting a token: the token endpoint answered 503 Service Unavailable")
		assert.Equal(t, 4, asked)
	})
}

func TestARefusedTokenFromASourceIsNotBlamedOnCredentials(t *testing.T) {
	f := newTCPFake(t, answer(401, ""), client.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "own"})))
	err := f.read(t.Context())
	require.ErrorIs(t, err, client.ErrUnauthorized)
	require.ErrorContains(t, err, "WithTokenSource")
	assert.NotRegexp(t, "(?i)client.(id|secret)", err.Error())
}

func TestAPlainRefusalBeforeTheTokenEndpointIsQuoted(t *testing.T) {
	f := newTCPFake(t, success, client.WithMaxRetries(0))
	f.token = answer(403, "start it with --allow-host other, not "+clientSecret, "Content-Type", "text/plain; charset=utf-8")
	require.ErrorContains(t, f.read(t.Context()), "--allow-host other, not [hidden]")
}
