package main_test

import (
	"archive/zip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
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
	assert.Contains(t, offline.fails("archive", "forget", "signed", removed), "knows no envelope "+removed)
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
	assert.Contains(t, s.fails("archive", "repair", "typo", s.seedSigned(bbsigntest.Sample{})), "check the path")
	assert.Contains(t, s.fails("archive", "check", "."), "holds no envelopes")
	assert.Contains(t, s.fails("archive", "list", "typo"), "check the path")
	assert.Contains(t, s.fails("archive", "export", "typo", "all.zip"), "check the path")
	assert.NoFileExists(t, s.path("all.zip"))
	assert.NoDirExists(t, s.path("typo"))
}

func TestOlderEnvelopesAreHintedAtAndAddedByID(t *testing.T) {
	s := newShell(t)
	older, oldest := s.seedSigned(bbsigntest.Sample{}), s.seedSigned(bbsigntest.Sample{})
	s.srv.Advance(40 * 24 * time.Hour)
	s.seedSigned(bbsigntest.Sample{})
	_, first := s.start("archive", "sync", "signed").exits(0)
	assert.Contains(t, first, "older than 30 days")
	_, second := s.start("archive", "sync", "signed").exits(0)
	assert.NotContains(t, second, "older than 30 days")

	s.stdin = "\ufeffEnvelope id\r\n\"" + strings.ToUpper(older) + "\",\r\n\r\n" + oldest
	stdout, stderr := s.start("archive", "repair", "signed").exits(0)
	assert.Contains(t, stdout, "Checked 1 envelope")
	assert.Contains(t, stderr, "end the command with -")
	assert.Contains(t, s.ok("archive", "repair", "signed", "-"), "Checked 3 envelopes")

	for _, s.stdin = range []string{older + "\n" + oldest[:30], "id\rpending\r" + older} {
		assert.Contains(t, s.fails("archive", "repair", "signed", "-"), "line 2")
	}
	s.stdin = ""
	assert.Contains(t, s.fails("archive", "repair", "signed", "-"), "no id")
}

func TestSyncSaysWhatItRepairedAndRepairWhatItCannot(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{})
	s.ok("archive", "sync", "signed")
	s.write("signed/"+id+"/contract.pdf", "")
	assert.Regexp(t, id+" +altered +contract.pdf +repaired", s.ok("archive", "sync", "signed"))

	s.write("signed/"+id+"/contract.pdf", "")
	s.srv.Advance(400 * 24 * time.Hour)
	out := s.fails("archive", "repair", "signed")
	assert.Contains(t, out, "only a backup")
	assert.NotContains(t, out, "bbsign archive repair")
}

func TestArchiveListAndExport(t *testing.T) {
	s := newShell(t)
	offline := s.with("BBSIGN_CLIENT_ID=", "BBSIGN_CLIENT_SECRET=")
	earlier := s.seedSigned(bbsigntest.Sample{Title: hostile, Labels: map[string]string{"unit": "4B"}})
	s.srv.Advance(5 * 24 * time.Hour)
	later := s.seedSigned(bbsigntest.Sample{Title: "Cesión"})
	s.ok("archive", "sync", "signed")

	assert.Regexp(t, "(?s)"+later+" .* all .*Ana Ruiz.* Cesión.*"+earlier, offline.ok("archive", "list", "signed"))
	between := s.srv.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	for flag, want := range map[string]string{"--from=" + between: later, "--to=" + between: earlier, "--title=CESION": later, "--label=Unit=4b": earlier} {
		listed := decode[[]archive.Manifest](t, offline.ok("archive", "list", "signed", "--json", flag))
		require.Len(t, listed, 1, flag)
		assert.Equal(t, want, listed[0].Envelope.ID, flag)
	}
	assert.Contains(t, offline.fails("archive", "list", "signed", "--label", "unit"), "KEY=VALUE")

	assert.Contains(t, offline.fails("archive", "export", "signed", "out.zip", "--signer", "nobody"), "no stored envelope matches")
	assert.Equal(t, "Wrote 3 files of 1 envelope to out.zip.\n", offline.ok("archive", "export", "signed", "out.zip", "--title", "cesion"))
	assert.Contains(t, offline.fails("archive", "export", "signed", "out.zip"), "--force")

	s.write("signed/"+later+"/contract.pdf", "altered")
	assert.Regexp(t, later+" +altered +contract.pdf", offline.fails("archive", "export", "signed", "out.zip", "--force"))
	written, err := zip.OpenReader(s.path("out.zip"))
	require.NoError(t, err)
	assert.Len(t, written.File, 5+2+2, "five files, two manifests, the index and the sums")
	require.NoError(t, written.Close())

	s.write("signed/"+earlier+"/manifest.json", "")
	require.NoError(t, os.RemoveAll(s.path("signed", ".state", "hashes", earlier)))
	assert.Regexp(t, "(?s)"+later+".*"+earlier+" is not listed.*archive repair", offline.fails("archive", "list", "signed"))
}
