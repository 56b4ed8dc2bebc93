package doctor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/doctor"
)

// private is in everything that a person wrote.
const private = "Zuluaga"

type middleware = func(http.Handler) http.Handler

// serve starts an emulator with 25 envelopes, of which the newest is completed.
func serve(t *testing.T, differently middleware) (srv *bbsigntest.Server, completed string) {
	opts := []bbsigntest.Option{bbsigntest.WithWorkspaces(private)}
	if differently != nil {
		opts = append(opts, bbsigntest.WithMiddleware(differently))
	}
	srv = bbsigntest.NewServer(opts...)
	t.Cleanup(srv.Close)
	for range 25 {
		var err error
		completed, err = srv.Seed(bbsigntest.Sample{
			Title: private, Labels: map[string]string{"zuluaga": private}, Files: []bbsigntest.File{{Name: private + ".pdf"}},
			Signers: []client.CreateSignerSpec{{Name: private, Email: private + "@example.com"}},
		})
		require.NoError(t, err)
	}
	require.NoError(t, srv.SignAll(completed))
	return srv, completed
}

// run returns each check as a line, and checks what must hold of all output.
func run(t *testing.T, srv *bbsigntest.Server, archivedID string, own ...client.Option) (lines map[string]string, failed []string) {
	results := doctor.Run(t.Context(), func(_ context.Context, opts ...client.Option) (*client.Client, error) {
		return srv.Client(append(opts, own...)...), nil
	}, archivedID)
	output, err := json.Marshal(results)
	require.NoError(t, err)
	assert.NotRegexp(t, "(?i)"+private+`|[0-9a-f]{8}-[0-9a-f]{4}-|://|`+regexp.QuoteMeta(srv.ClientSecret), string(output))
	lines = map[string]string{}
	for _, r := range results {
		lines[r.Check] = fmt.Sprint(r.Status, ": ", r.Finding, " ", r.Details)
		if r.Status == doctor.Failed {
			failed = append(failed, r.Check)
			assert.NotEmpty(t, r.Advice)
		}
	}
	return lines, failed
}

func TestAgainstTheEmulatorItPassesAndOnlyReads(t *testing.T) {
	t.Parallel()
	srv, id := serve(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.True(t, r.Method == http.MethodGet || strings.HasSuffix(r.URL.Path, "/token"), r.URL.Path)
			next.ServeHTTP(w, r)
		})
	})
	trail, err := srv.AuditEvents(id)
	require.NoError(t, err)
	lines, _ := run(t, srv, "")
	for check, line := range lines {
		assert.Equal(t, check != "long lists" && check != "archived", strings.HasPrefix(line, "passed"), "%s: %s", check, line)
	}
	assert.Contains(t, lines["workspaces"], "sees 2")
	assert.Contains(t, lines["contract"], "the same as ours")
	assert.Contains(t, lines["date bounds"], "toDate includes")
	assert.Contains(t, lines["largest page"], "100")
	assert.Contains(t, lines["label filter"], "key:value")
	later, err := srv.AuditEvents(id)
	require.NoError(t, err)
	assert.Equal(t, trail, later)

	lines, _ = run(t, srv, id)
	assert.Contains(t, lines["archived"], "is not archived")
	srv.Advance(32 * 24 * time.Hour)
	lines, _ = run(t, srv, id)
	assert.Contains(t, lines["archived"], "passed: archived envelopes leave the list")
}

func TestCredentialsThatFallShort(t *testing.T) {
	t.Parallel()
	srv, _ := serve(t, nil)
	lines, failed := run(t, srv, "", client.WithCredentials(srv.ClientID, "wrong"))
	assert.Equal(t, []string{"credential"}, failed)
	assert.Contains(t, lines["seal"], "not testable: the credential check failed")
	assert.Contains(t, lines["clock"], "passed")

	lines, failed = run(t, srv, "", client.WithCredentials(srv.Credentials(bbsigntest.Viewer)))
	assert.Equal(t, []string{"permission"}, failed)
	assert.Contains(t, lines["download"], "not testable")

	empty := bbsigntest.NewServer()
	defer empty.Close()
	lines, failed = run(t, empty, "")
	assert.Empty(t, failed)
	assert.Contains(t, lines["replies"], "not testable")

	id, err := empty.Seed(bbsigntest.Sample{})
	require.NoError(t, err)
	require.NoError(t, empty.SignAll(id))
	empty.Advance(32 * 24 * time.Hour)
	lines, _ = run(t, empty, id)
	assert.Contains(t, lines["archived"], "leave the list", "also when that leaves it empty")
}

// answering changes the answers to paths that end with suffix.
func answering(suffix string, change func(*httptest.ResponseRecorder)) middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			if strings.HasSuffix(r.URL.Path, suffix) {
				change(answer)
			}
			maps.Copy(w.Header(), answer.Header())
			w.Header().Set("Content-Length", fmt.Sprint(answer.Body.Len()))
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		})
	}
}

func replacing(suffix, pattern, replacement string) middleware {
	re := regexp.MustCompile(pattern)
	return answering(suffix, func(answer *httptest.ResponseRecorder) {
		body := re.ReplaceAllString(answer.Body.String(), replacement)
		answer.Body.Reset()
		answer.Body.WriteString(body)
	})
}

func refusing(suffix string, status int) middleware {
	return answering(suffix, func(answer *httptest.ResponseRecorder) {
		answer.Code = status
		answer.Body.Reset()
		fmt.Fprintf(answer.Body, `{"status":%d,"code":"NO","path":"/","message":%q}`, status, private)
	})
}

func asking(change func(r *http.Request)) middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			change(r)
			next.ServeHTTP(w, r)
		})
	}
}

// reading changes how a query parameter is understood.
func reading(name string, change func(string) string) middleware {
	return asking(func(r *http.Request) {
		if query, _ := url.ParseQuery(r.URL.RawQuery); query.Has(name) {
			query.Set(name, change(query.Get(name)))
			r.URL.RawQuery = query.Encode()
		}
	})
}

func moving(bound string, by time.Duration) middleware {
	return reading(bound, func(text string) string {
		at, _ := time.Parse(time.RFC3339, text)
		return at.Add(by).Format(time.RFC3339Nano)
	})
}

func TestServersThatEachDifferInOneWay(t *testing.T) {
	t.Parallel()
	const docs, list = "/api-docs", "/envelopes"
	for name, tc := range map[string]struct {
		differs     middleware
		check, want string
	}{
		"a slow clock": {answering("", func(a *httptest.ResponseRecorder) {
			a.Header().Set("Date", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		}), "clock", "failed: this machine is 1h0m.* ahead of"},
		"another realm":      {refusing("/workspaces", 401), "credential", "failed: .*the API refuses the token"},
		"an outage":          {refusing("/workspaces", 500), "credential", "failed: .*500 NO"},
		"no workspace":       {replacing("/workspaces", `(?s).+`, "[]"), "workspaces", "failed"},
		"no contract":        {refusing(docs, 404), "contract", "not testable"},
		"a login page":       {replacing(docs, `(?s).+`, "<html>"), "contract", "not testable"},
		"a moved operation":  {replacing(docs, `/workspaces"`, `/spaces"`), "contract", "failed: .*missing operation GET /api/v1/workspaces new operation GET /api/v1/spaces"},
		"a new enum value":   {replacing(docs, `"DRAWN",`, `"DRAWN","STAMPED",`), "contract", "passed: .*new value STAMPED of SignatureMethod"},
		"an unknown field":   {replacing(list, `"orgId"`, `"owner":"Zuluaga","Zuluaga@x":1,"orgId"`), "replies", `failed: .*EnvelopeResponse.\(not shown\) unknown field EnvelopeResponse.owner\]`},
		"an unknown status":  {replacing(list, `"NOTIFIED"`, `"BOUNCED"`), "replies", "failed: .*unknown value BOUNCED of SignerStatus"},
		"a broken option":    {replacing(list, `"orgId"`, `"expiresAt":"Zuluaga","orgId"`), "replies", `failed: .*skipped field content\[\].expiresAt\]`},
		"a numeric label":    {replacing(list, `^(.*?"zuluaga":)"Zuluaga"`, "${1}7"), "replies", "failed: .*labels"},
		"a missing field":    {replacing("/stats", `"total"`, `"all"`), "replies", `failed: .*"total" is missing`},
		"oldest first":       {replacing(list, `^(.*?"createdAt":")\d+`, "${1}2001"), "list", "failed: it is not newest first"},
		"an exclusive bound": {moving("toDate", -1), "date bounds", "passed: .*toDate leaves out"},
		"a shifted bound":    {moving("fromDate", 5*time.Hour), "date bounds", "failed: fromDate is rounded"},
		"a far bound":        {moving("toDate", -100*time.Hour), "date bounds", "failed: toDate is rounded"},
		"pages of 22":        {reading("size", func(string) string { return "22" }), "largest page", "passed: it holds 22"},
		"pages of 5":         {reading("size", func(string) string { return "5" }), "largest page", "failed: it holds only 5"},
		"a refused size":     {reading("size", strings.NewReplacer("1000", "many").Replace), "largest page", "passed: a size of 100 is accepted; a size of 1000 is refused"},
		"a capped count":     {replacing(list, `"totalCapped":false`, `"totalCapped":true`), "long lists", "passed: pages stop"},
		"labels with =":      {reading("labels", strings.NewReplacer("=", ":", ":", "=").Replace), "label filter", "passed: it is written key=value"},
		"labels ignored":     {reading("labels", func(string) string { return "" }), "label filter", "failed"},
		"archived listed":    {replacing(list, `"archived":false`, `"archived":true`), "archived", "passed: archived envelopes are listed"},
		"a blocked storage":  {replacing("", `(?s)^%PDF.*`, "<html>"), "download", "failed: .*error page"},
		"an encoded PDF": {answering("", func(a *httptest.ResponseRecorder) {
			if strings.HasPrefix(a.Body.String(), "%PDF") {
				a.Header().Set("Content-Encoding", "br")
			}
		}), "download", "failed: .*Content-Encoding"},
		"Range refused": {answering("", func(a *httptest.ResponseRecorder) {
			if a.Code == http.StatusPartialContent {
				a.Code = http.StatusNotImplemented
			}
		}), "resume", "failed: .*501"},
		"dates refused":     {reading("fromDate", strings.ToLower), "date bounds", "failed: bb-sign refuses fromDate"},
		"a cut reply":       {replacing("/stats", `,.*`, ""), "replies", "failed: .*cut short"},
		"a page for an API": {replacing("/workspaces", `(?s).+`, "<html>"), "credential", "failed: .*not JSON"},
		"no Range":          {asking(func(r *http.Request) { r.Header.Del("Range") }), "resume", "failed"},
		"no seal":           {replacing("", "/ByteRange", "/OtherKind"), "seal", "failed: the signed PDF has none"},
		"a broken seal":     {replacing("", `^%PDF-1\.\d`, "%PDF-1.0"), "seal", "failed: it is broken"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv, _ := serve(t, tc.differs)
			lines, failed := run(t, srv, "")
			assert.Regexp(t, "^"+tc.want, lines[tc.check])
			assert.Subset(t, []string{tc.check}, failed, "%v", lines)
		})
	}
}
