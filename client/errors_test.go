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
