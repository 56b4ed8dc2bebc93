package webhooks_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// tenants is a handler for several organizations, and what it has seen.
type tenants struct {
	mux            *http.ServeMux
	secrets        map[string][]string
	asked, handled []string
	log            bytes.Buffer
}

func newTenants(t *testing.T) *tenants {
	t.Helper()
	ts := &tenants{mux: http.NewServeMux(), secrets: map[string][]string{"north": {"n1"}, "south": {"s1"}, "blank": {" "}}}
	h, err := webhooks.NewTenantHandler(func(_ context.Context, tenant string) ([]string, error) {
		if ts.asked = append(ts.asked, tenant); tenant == "down" {
			return []string{"n1"}, fmt.Errorf("database down: %w", webhooks.ErrSignatureMismatch)
		}
		return ts.secrets[tenant], nil
	}, onProbe(func(ctx context.Context) error {
		ts.handled = append(ts.handled, webhooks.Tenant(ctx))
		return nil
	}), webhooks.WithLogger(slog.New(slog.NewTextHandler(&ts.log, nil))))
	require.NoError(t, err)
	ts.mux.Handle("POST /{tenant}", h)
	ts.mux.Handle("POST /no/wildcard", h)
	return ts
}

func (ts *tenants) post(ctx context.Context, path string, secrets ...string) *httptest.ResponseRecorder {
	req := httptest.NewRequestWithContext(ctx, http.MethodPost, path, bytes.NewReader(probe(1)))
	req.Header.Set(webhooks.SignatureHeader, webhooks.Sign(probe(1), time.Now(), secrets...))
	answer := httptest.NewRecorder()
	ts.mux.ServeHTTP(answer, req)
	return answer
}

func TestAnIDIsRememberedForEachTenant(t *testing.T) {
	ts := newTenants(t)
	for range 2 {
		assert.Equal(t, 200, ts.post(t.Context(), "/north", "n1").Code)
		assert.Equal(t, 200, ts.post(t.Context(), "/south", "s1").Code)
	}
	assert.Equal(t, []string{"north", "south"}, ts.handled)
}

func TestTheContextsTenantOutranksThePaths(t *testing.T) {
	ts := newTenants(t)
	assert.Equal(t, 200, ts.post(webhooks.ContextWithTenant(t.Context(), "south"), "/north", "s1").Code)
	assert.Equal(t, []string{"south"}, ts.handled)
}

func TestAStrangerCannotTellWhichTenantsExist(t *testing.T) {
	ts := newTenants(t)
	forged := ts.post(t.Context(), "/south", "n1")
	assert.Equal(t, 401, forged.Code)
	for path, cause := range map[string]string{
		"/west": "tenant is unknown", "/blank": "secret is empty", "/no/wildcard": "put {tenant} in the route",
		"/a%00b": "not printable", "/%ff": "not printable", "/" + strings.Repeat("x", 256): "at most 255 bytes",
	} {
		ts.log.Reset()
		assert.Equal(t, forged, ts.post(t.Context(), path, "n1"), path)
		assert.Contains(t, ts.log.String(), cause)
	}
	assert.ElementsMatch(t, []string{"south", "west", "blank", ""}, ts.asked)
	assert.Empty(t, ts.handled)
}

func TestAFailedLookupIsWorthARetry(t *testing.T) {
	ts := newTenants(t)
	assert.Equal(t, 503, ts.post(t.Context(), "/down", "n1").Code)
	assert.Regexp(t, "tenant=down.*database down", ts.log.String())
	assert.Empty(t, ts.handled)
}

func TestATenantsSecretEndsWhenItIsNoLongerReturned(t *testing.T) {
	ts := newTenants(t)
	assert.Equal(t, 200, ts.post(t.Context(), "/north", "n2", "n1").Code)
	assert.Equal(t, 200, ts.post(t.Context(), "/south", "s2", "s1").Code)
	assert.Equal(t, 2, strings.Count(ts.log.String(), "was rotated"), "one warning for each tenant")

	ts.secrets["north"] = []string{"n2"}
	assert.Equal(t, 401, ts.post(t.Context(), "/north", "n1").Code)
	assert.Equal(t, 200, ts.post(t.Context(), "/north", "n2").Code)
}

func TestNewTenantHandlerSaysWhatIsWrong(t *testing.T) {
	none := func(context.Context, string) ([]string, error) { return nil, nil }
	_, err := webhooks.NewTenantHandler(nil, webhooks.Callbacks{})
	require.ErrorContains(t, err, "secrets is nil")
	_, err = webhooks.NewTenantHandler(none, webhooks.All(nil))
	require.ErrorContains(t, err, "dispatcher is nil")
	_, err = webhooks.NewTenantHandler(none, webhooks.Callbacks{}, webhooks.WithSecretFunc(func() []string { return nil }))
	require.ErrorContains(t, err, "every tenant")
}
