package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestAdviceFitsTheRefusal(t *testing.T) {
	const unknown = "3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44"
	s := newShell(t)
	signed := s.seedSigned(bbsigntest.Sample{})
	assert.Contains(t, s.fails("envelopes", "get", unknown), "Check the id")
	s.srv.FailNext("createEnvelope", client.Error{StatusCode: 404, Code: client.ErrorCodeWorkspaceNotFound})
	assert.Contains(t, s.fails(s.lease()...), "Check --workspace")
	assert.Contains(t, s.with("BBSIGN_BASE_URL="+s.srv.URL+"/api/v1").fails("envelopes", "list"), "BBSIGN_BASE_URL has no path")
	assert.Regexp(t, `invalid_client.*\nCheck BBSIGN_CLIENT_ID`, s.with("BBSIGN_CLIENT_SECRET=wrong").fails("envelopes", "list"))
	assert.Contains(t, s.with("BBSIGN_TOKEN_URL=").fails("envelopes", "list"), "BBSIGN_TOKEN_URL is not set")
	assert.Contains(t, s.with(`BBSIGN_CLIENT_ID="`+s.srv.ClientID).fails("envelopes", "list"), "BBSIGN_CLIENT_ID has a quote at one end")
	s.with(`BBSIGN_CLIENT_ID="`+s.srv.ClientID+`"`, `BBSIGN_BASE_URL='`+s.srv.URL+`'`).ok("envelopes", "list")
	assert.Contains(t, s.fails("envelopes", "cancel", signed), "bbsign envelopes get")
	assert.Contains(t, s.fails("envelopes", "send", "--from-draft", signed), "bbsign envelopes get")

	id, secret := s.srv.Credentials(bbsigntest.Viewer)
	assert.Contains(t, s.with("BBSIGN_CLIENT_ID="+id, "BBSIGN_CLIENT_SECRET="+secret).fails("envelopes", "download", signed, "--evidence"), "evidence needs the auditor role")
	s.srv.FailNext("getEnvelope", client.Error{StatusCode: 409, Code: client.ErrorCodeDocumentHashMissing})
	assert.Contains(t, s.fails("envelopes", "get", signed), "try again in an hour")
	for range 2 {
		s.srv.FailNext("getEnvelope", client.Error{StatusCode: 401})
		s.srv.FailNext("download", client.Error{StatusCode: 404})
	}
	assert.NotContains(t, s.fails("envelopes", "get", signed), "BBSIGN_CLIENT_ID")
	assert.NotContains(t, s.fails("envelopes", "download", signed), "BBSIGN_")

	s.srv.FailNext("createEnvelope", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded})
	assert.Contains(t, s.fails(s.lease()...), "Waiting does not help")
}
