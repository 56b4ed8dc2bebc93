package main_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestListFiltersAndLimits(t *testing.T) {
	s := newShell(t)
	assert.JSONEq(t, "[]", s.ok("envelopes", "list", "--json"))
	signed := s.seedSigned(bbsigntest.Sample{Title: hostile})
	for range 120 {
		s.seed(bbsigntest.Sample{})
	}
	list := func(args ...string) []client.Envelope {
		return decode[[]client.Envelope](t, s.ok(append([]string{"envelopes", "list", "--json"}, args...)...))
	}
	assert.Len(t, list("--all", "--workspace", "general", "--to", time.Now().Format(time.DateOnly)), 121)
	assert.Empty(t, list("--from", "2999-01-01"))
	assert.Equal(t, hostile, list("--status", "Completed\n")[0].Title)
	assert.Regexp(t, `^ID .*\n`+signed+` +COMPLETED +2/2 .*fdp\n$`, s.ok("envelopes", "list", "--title", "lease"))

	stdout, stderr := s.start("envelopes", "list").exits(0)
	assert.Equal(t, 51, strings.Count(stdout, "\n"))
	assert.Contains(t, stderr, "--all")
	assert.Contains(t, s.fails("envelopes", "list", "--status", "done"), "in_progress")
	assert.Contains(t, s.fails("envelopes", "list", "--from", "01/02/2027"), "2027-03-31")
	assert.Contains(t, s.fails("envelopes", "list", "--workspace", "Legal"), "General")
}

func TestGetShowsNoLinks(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{Title: hostile})
	assert.Regexp(t, `Ana Ruiz <ana@example.com> +SIGNED`, s.ok("envelopes", "get", " "+strings.ToUpper(id)+"\r"))
	out := s.ok("envelopes", "get", id, "--json")
	assert.Contains(t, out, "contract.pdf")
	assert.NotContains(t, out, "http")
	assert.Contains(t, s.fails("envelopes", "get", hostile), "UUID")
}

func TestCancel(t *testing.T) {
	s := newShell(t)
	id := s.seed(bbsigntest.Sample{})
	s.srv.FailNext("cancelEnvelope", client.Error{StatusCode: 404, Code: client.ErrorCodeNotFound, Message: hostile})
	assert.Contains(t, s.fails("envelopes", "cancel", id), "Check the id")
	assert.JSONEq(t, `{"id":"`+id+`","status":"CANCELLED"}`, s.ok("envelopes", "cancel", id, "--json"))
	assert.Contains(t, s.ok("envelopes", "get", id), "CANCELLED")
}

func TestDownloadKeepsWhatIsThere(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{Files: []bbsigntest.File{{Name: "a.pdf"}, {Name: "A.pdf"}, {Name: "../out.pdf"}}})
	download := []string{"envelopes", "download", id, "--dir", "got", "--evidence"}
	paths := s.ok(download...)
	entries, err := os.ReadDir(s.path("got"))
	require.NoError(t, err)
	require.Len(t, entries, 5)
	if info, err := entries[0].Info(); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	assert.Equal(t, paths, s.ok(download...), "the same files are no conflict")

	signed := s.read("got/a.pdf")
	s.write("got/a.pdf", "mine")
	assert.Contains(t, s.fails(download...), "--force")
	assert.Equal(t, "mine", s.read("got/a.pdf"))
	s.ok(append(download, "--force")...)
	assert.Equal(t, signed, s.read("got/a.pdf"))
}

func TestDownloadLeavesNoPartOfAFile(t *testing.T) {
	s := newShell(t)
	id := s.seed(bbsigntest.Sample{})
	assert.Contains(t, s.fails("envelopes", "download", id), "the envelope is SENT")
	s.srv.CorruptNextDownload()
	assert.Contains(t, s.fails("envelopes", "download", id, "--original"), "SHA-256")
	entries, err := os.ReadDir(s.dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestListSaysWhenOlderEnvelopesMayBeMissing(t *testing.T) {
	s := newShell(t)
	s.seed(bbsigntest.Sample{})
	s.seed(bbsigntest.Sample{})
	daysAgo := func(n int) string { return time.Now().AddDate(0, 0, -n).Format(time.DateOnly) }
	for flags, want := range map[string]bool{
		"": true, "--all --from " + daysAgo(365): true, "--status completed": true,
		"--from " + daysAgo(7): false, "--status sent": false, "--limit 1": false,
	} {
		_, stderr := s.start(strings.Fields("envelopes list " + flags)...).exits(0)
		assert.Equal(t, want, strings.Contains(stderr, "older than 30 days"), flags)
	}
}

// rewriting changes the body of each answer to a path that holds part.
func rewriting(part string, change func(body string) string) bbsigntest.Option {
	return bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.URL.RequestURI(), part) {
				next.ServeHTTP(w, r)
				return
			}
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			maps.Copy(w.Header(), answer.Header())
			w.Header().Del("Content-Length")
			w.WriteHeader(answer.Code)
			fmt.Fprint(w, change(answer.Body.String()))
		})
	})
}

func replacing(part, old, replacement string) bbsigntest.Option {
	return rewriting(part, strings.NewReplacer(old, replacement).Replace)
}

func TestListShowsTheRestAndNamesAnUnreadableEnvelope(t *testing.T) {
	s := newShell(t, replacing("/envelopes", `"unit":"7"`, `"unit":7`))
	good, bad := s.seed(bbsigntest.Sample{}), s.seed(bbsigntest.Sample{Labels: map[string]string{"unit": "7"}})
	stdout, stderr := s.start("envelopes", "list").exits(1)
	assert.Contains(t, stdout, good)
	assert.Contains(t, stderr, bad)
}

func TestDownloadConfirmsASignedPDF(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{})
	s.srv.CorruptNextDownload()
	assert.Contains(t, s.ok("envelopes", "download", id, "--json"), `"confirmedBy": "seal"`)
	verdict, err := s.srv.Client().VerifyDocumentFile(t.Context(), strings.NewReader(s.read("contract.pdf")))
	require.NoError(t, err)
	assert.True(t, verdict.Match)

	id = s.seed(bbsigntest.Sample{})
	require.NoError(t, s.srv.FailSealing(id))
	require.NoError(t, s.srv.SignAll(id))
	assert.Contains(t, s.fails("envelopes", "download", id), `sealing failed with "SIGNATURE_IMAGE_UNSAFE"`)
}

func TestDownloadKeepsAPDFWhoseSealCannotBeRead(t *testing.T) {
	s := newShell(t, replacing("", "/ByteRange", "/OtherKind"))
	stdout, stderr := s.start("envelopes", "download", s.seedSigned(bbsigntest.Sample{})).exits(0)
	assert.Equal(t, "contract.pdf\n", stdout)
	assert.Contains(t, stderr, "two downloads agree")
}
