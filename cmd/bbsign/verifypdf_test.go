package main_test

import (
	"encoding/hex"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

func TestVerifyPDFSucceedsOnlyWhenSomethingVouches(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{})
	s.ok("archive", "sync", "signed")
	s = s.with("BBSIGN_CLIENT_ID=", "BBSIGN_CLIENT_SECRET=")
	genuine := s.read("signed/" + id + "/contract.pdf")
	s.write("genuine.pdf", genuine)
	s.write("added.pdf", genuine+"% one more line\n")
	s.write("altered.pdf", strings.Replace(genuine, "contract", "contrary", 1))
	s.write("unsealed.pdf", string(bbsigntest.PDF("no seal")))
	certificate := s.srv.SealCertificate()
	s.write("seal.der", string(certificate.Raw))
	s.write("seal.pem", "\ufeff"+strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})), "\n", "\r\n"))
	sealedByAnother, err := filepath.Abs("../../seal/testdata/self-signed.pdf")
	require.NoError(t, err)

	alone := s.fails("verify-pdf", "genuine.pdf")
	assert.Regexp(t, `(?s)NOT VERIFIED.*Seal +intact.*`+certificate.Subject.CommonName+`.*Sealed +\d{4}-.*pass --cert`, alone)

	type verdict struct{ Seal, VouchedBy, EnvelopeID string }
	for flag, want := range map[string]verdict{
		"--cert=seal.pem":  {"intact", "cert", ""},
		"--cert=seal.der":  {"intact", "cert", ""},
		"--archive=signed": {"intact", "archive", id},
		"--online":         {"intact", "online", id},
	} {
		assert.Contains(t, s.ok("verify-pdf", "genuine.pdf", flag), "genuine.pdf: verified by --"+want.VouchedBy)
		stdout, stderr := s.start("verify-pdf", "--json", flag, "genuine.pdf", "added.pdf", "altered.pdf", "unsealed.pdf", sealedByAnother, "gone.pdf").exits(1)
		assert.Equal(t, []verdict{want, {Seal: "changed-after"}, {Seal: "broken"}, {Seal: "none"}, {Seal: "intact"}, {}}, decode[[]verdict](t, stdout), flag)
		assert.Contains(t, stderr, "nothing vouches for 5 of 6 files")
	}

	s.write("printed.pem", s.ok("verify-pdf", "genuine.pdf", "--print-cert"))
	s.ok("verify-pdf", "genuine.pdf", "--cert", "printed.pem")
	assert.Contains(t, s.fails("verify-pdf", "altered.pdf", "--print-cert"), "no intact seal")

	// The subject is the certificate's second name, after the issuer's.
	name := hex.EncodeToString([]byte(certificate.Subject.CommonName))
	if !strings.Contains(genuine, name) {
		name = strings.ToUpper(name)
	}
	parts := strings.SplitN(genuine, name, 3)
	s.write("renamed.pdf", parts[0]+name+parts[1]+strings.Repeat("58", len(name)/2)+parts[2])
	assert.Contains(t, s.fails("verify-pdf", "renamed.pdf"), "CN=XXXX")
	assert.NotContains(t, s.ok("verify-pdf", "renamed.pdf", "--cert", "seal.pem"), "XXXX", "the name shown is the trusted one")

	s.srv.ResetCalls()
	s.ok("verify-pdf", "genuine.pdf", "--online", "--archive", "signed")
	assert.Empty(t, s.srv.Calls(), "a file is uploaded only if nothing else vouches for it")
	assert.Contains(t, s.fails("verify-pdf", "genuine.pdf", "--cert", "genuine.pdf"), "holds no certificate")
	assert.Contains(t, s.fails("verify-pdf", "genuine.pdf", "--archive", "typo"), "check the path")
}

func TestAnArchiveDoesNotVouchOnItsManifestsWord(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{})
	s.ok("archive", "sync", "signed")
	require.NoError(t, os.RemoveAll(s.path("signed", ".state", "hashes")))
	assert.Contains(t, s.fails("verify-pdf", "signed/"+id+"/contract.pdf", "--archive", "signed"), "no record")
}
