package client_test

import (
	"io"
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestGetReachesARouteOutsideTheContract(t *testing.T) {
	f := newTCPFake(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer bearer-1", r.Header.Get("Authorization"))
		answer(200, r.RequestURI)(w, r)
	})
	first, err := f.Get(t.Context(), "/api/v1/audit/a%2Fb/export", url.Values{"format": {"c&v"}})
	require.NoError(t, err)
	second, err := f.Get(t.Context(), "/other", nil)
	require.NoError(t, err)
	bodies, err := io.ReadAll(io.MultiReader(first, second))
	require.NoError(t, err)
	assert.Equal(t, "/api/v1/audit/a%2Fb/export?format=c%26v/other", string(bodies))
}

func TestGetTakesOnlyAPathOfTheAPI(t *testing.T) {
	f := newFake(t, success)
	for _, path := range []string{"", "api/v1", "https://other.example/a", "//other.example/a", "@other.example/", `/\other.example`, "/a/../b", "/a/%2e%2e/b", "/a?b=c", "/a#b", "/a\n", "/a b", "/%zz"} {
		_, err := f.Get(t.Context(), path, nil)
		require.ErrorIs(t, err, client.ErrInvalidArgument, path)
	}
	assert.Zero(t, f.calls.Load())
}

func TestGetIsNotRepeatedAfterALostAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, inTurn(refuse(429, client.ErrorCodeRateLimited), success, cut, success))
		_, err := f.Get(t.Context(), "/export", nil)
		require.NoError(t, err)
		_, err = f.Get(t.Context(), "/export", nil)
		require.ErrorIs(t, err, client.ErrOutcomeUnknown)
		assert.EqualValues(t, 3, f.calls.Load())
	})
}
