package main_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

func TestSyncCheckRepairAndForget(t *testing.T) {
	s := newShell(t)
	offline := s.with("BBSIGN_CLIENT_ID=", "BBSIGN_CLIENT_SECRET=")
	altered, removed := s.seedSigned(bbsigntest.Sample{}), s.seedSigned(bbsigntest.Sample{})
	s.seed(bbsigntest.Sample{})
	assert.Equal(t, "Looked at 3 envelopes (1 open) and fetched 6 files.\n", s.ok("archive", "sync", "signed"))

	s.write("signed/"+altered+"/contract.pdf", "altered")
	assert.Regexp(t, `(?s)`+altered+` +altered +contract.pdf.*bbsign archive repair signed`, offline.fails("archive", "check", "signed"))
	assert.Contains(t, s.ok("archive", "repair", "signed"), "6 files intact")

	require.NoError(t, os.RemoveAll(s.path("signed", removed)))
	assert.Contains(t, offline.fails("archive", "check", "signed", "--json"), `"reason": "missing"`)
	offline.ok("archive", "forget", "signed", removed)
	assert.Contains(t, offline.ok("archive", "check", "signed"), "Checked 1 envelope")
	assert.Contains(t, s.ok("archive", "repair", "signed", removed), "Checked 2 envelopes")
}

func TestVerifyByFileConfirmsFiles(t *testing.T) {
	s := newShell(t)
	s.seedSigned(bbsigntest.Sample{})
	for _, command := range []string{"sync", "check"} {
		_, stderr := s.start("archive", command, "signed").exits(0)
		assert.Contains(t, stderr, "--verify-by-file", command)
	}
	s.ok("archive", "sync", "signed", "--verify-by-file")
	assert.Contains(t, s.ok("archive", "check", "signed", "--json"), `"unconfirmed": 0`)
}

func TestPartialSyncFails(t *testing.T) {
	s := newShell(t)
	good, bad := s.seedSigned(bbsigntest.Sample{}), s.seed(bbsigntest.Sample{})
	require.NoError(t, s.srv.FailSealing(bad))
	require.NoError(t, s.srv.SignAll(bad))
	assert.Regexp(t, bad+" +seal-failed", s.fails("archive", "sync", "signed"))
	assert.FileExists(t, s.path("signed", good, "contract.pdf"))
}

func TestCheckOfNothingFails(t *testing.T) {
	s := newShell(t)
	assert.Contains(t, s.fails("archive", "check", "typo"), "check the path")
	assert.Contains(t, s.fails("archive", "repair", "typo", s.seedSigned(bbsigntest.Sample{})), "no archive folder")
	assert.Contains(t, s.fails("archive", "check", "."), "holds no envelopes")
	assert.NoDirExists(t, s.path("typo"))
}
