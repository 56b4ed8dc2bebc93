package main_test

import (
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
