package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/doctor"
)

func TestDoctorPrintsEachCheckAndFailsIfOneDoes(t *testing.T) {
	s := newShell(t)
	id := s.seedSigned(bbsigntest.Sample{Title: hostile})
	out := s.ok("doctor", "--archived", id)
	assert.Regexp(t, `\npassed +seal +it is intact`, out)
	assert.Regexp(t, `\nnot testable +label filter .*\n +To do: `, out)
	assert.Regexp(t, `\nfailed +credential .*\n +To do: Check BBSIGN_CLIENT_ID`, s.with("BBSIGN_CLIENT_SECRET=wrong").fails("doctor"))

	stdout, stderr := s.with("BBSIGN_CLIENT_ID=").start("doctor", "--json").exits(1)
	first := decode[struct{ Checks []doctor.Result }](t, stdout).Checks[0]
	assert.Equal(t, doctor.Failed, first.Status)
	assert.Contains(t, first.Finding, "BBSIGN_CLIENT_ID is not set")
	assert.Contains(t, stderr, "1 check failed")
}
