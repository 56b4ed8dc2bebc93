package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestAnErrorKeepsWhatTheServiceSaid(t *testing.T) {
	err := newTCPFake(t, answer(429, replyFixture(t, "ErrorResponse"), "Retry-After", "7")).write(t.Context())
	var e *client.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, client.ErrorCodeQuotaExceeded, e.Code)
	assert.Equal(t, 7*time.Second, e.RetryAfter)
	assert.Equal(t, &client.QuotaViolation{Dimension: "ENVELOPES", Limit: 100, Current: 100}, e.Quota)
	require.EqualError(t, err, `client: CreateEnvelope: the API answered 429 QUOTA_EXCEEDED: The monthly quota is used up (quota "ENVELOPES": 100 of 100) (trace 5d2f90ab)`)
}

func TestConditions(t *testing.T) {
	conditions := map[error]http.HandlerFunc{
		client.ErrUnauthorized: answer(401, ""),
		client.ErrNotPermitted: answer(403, ""),
		client.ErrNotFound:     refuse(404, client.ErrorCodeNotFound),
		client.ErrNotReady:     refuse(409, client.ErrorCodeEvidenceNotAvailable),
		client.ErrDeleted:      refuse(410, client.ErrorCodeDocumentDeleted),
	}
	for want, handler := range conditions {
		err := newTCPFake(t, handler).read(t.Context())
		require.ErrorAs(t, err, new(*client.Error))
		for condition := range conditions {
			assert.Equal(t, errors.Is(condition, want), errors.Is(err, condition), "%v is %v", err, condition)
		}
	}
}

func TestAProxysPageIsCappedAndTame(t *testing.T) {
	page := "<html>\x1b[2J\r\nBad Gateway" + strings.Repeat("é", 1<<20)
	err := newTCPFake(t, answer(502, page), client.WithMaxRetries(0)).read(t.Context())
	var e *client.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, 502, e.StatusCode)
	assert.Contains(t, e.Message, "<html> [2J Bad Gateway")
	assert.Less(t, len(err.Error()), 1000)
}

func TestEchoedSecretsReachNeitherErrorsNorLogs(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
		fmt.Fprintln(w, r.RequestURI, r.URL.Path, r.Header.Get("Authorization"))
	}
	for _, handler := range []http.HandlerFunc{echo, cut, hang} {
		synctest.Test(t, func(t *testing.T) {
			f := newFake(t, handler)
			_, linkErr := f.GetSigningAccess(t.Context(), signingToken)
			_, fileErr := f.DownloadSigned(t.Context(), someID, f.document("/file?X-Amz-Signature=presigned"), &strings.Builder{})
			errs := []error{linkErr, fileErr, f.read(t.Context())}
			require.NotContains(t, errs, nil)
			require.NotEmpty(t, f.log.String())
			assert.NotRegexp(t, "signing.{1,3}token|presigned|bearer-", fmt.Sprintf("%+v %s", errs, &f.log))
		})
	}
}

func TestAProxysRefusalIsAnOrdinaryFailure(t *testing.T) {
	for name, proxy := range map[string]http.HandlerFunc{
		"HTML 401":  answer(401, "<html>Log in</html>"),
		"HTML 403":  answer(403, "<html>Blocked</html>"),
		"JSON 403":  answer(403, `{"message":"Forbidden"}`),
		"HTML 404":  answer(404, "<html>No such site</html>"),
		"empty 404": answer(404, ""),
		"JSON 404":  answer(404, `{"code":"NOT_FOUND"}`),
	} {
		synctest.Test(t, func(t *testing.T) {
			require.NoError(t, newFake(t, inTurn(proxy, proxy, success)).read(t.Context()), name)
			beforeTokens := newFake(t, success)
			beforeTokens.token = proxy
			for _, err := range []error{newFake(t, proxy).read(t.Context()), newFake(t, proxy).write(t.Context()), beforeTokens.read(t.Context())} {
				require.ErrorAs(t, err, new(*client.Error), name)
				for _, condition := range []error{client.ErrUnauthorized, client.ErrNotPermitted, client.ErrNotFound, client.ErrOutcomeUnknown} {
					require.NotErrorIs(t, err, condition, name)
				}
			}
		})
	}
}

// levels prints every error in the tree of err, as an error reporter does.
func levels(err error) string {
	text := fmt.Sprintf("%+v\n", err)
	switch err := err.(type) { //nolint:errorlint // one level at a time
	case interface{ Unwrap() error }:
		text += levels(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, cause := range err.Unwrap() {
			text += levels(cause)
		}
	}
	return text
}

func TestNoLevelOfAnErrorShowsAPresignedQuery(t *testing.T) {
	for _, location := range []string{"http://bad host/f?X-Amz-Signature=presigned", "http://[/f?a=b c&s=presigned", "/%zz?presigned", "/%zz? s=presigned", `/%zz?"s=presigned`, `/%zz?a="&s=presigned`} {
		f := newTCPFake(t, answer(307, "", "Location", location), client.WithMaxRetries(0))
		_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), &strings.Builder{})
		require.ErrorContains(t, err, "Location")
		assert.NotContains(t, levels(err)+levels(f.read(t.Context())), "presigned")
	}
}
