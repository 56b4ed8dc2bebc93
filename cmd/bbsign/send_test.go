package main_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func (s shell) lease(args ...string) []string {
	s.write("lease.pdf", string(bbsigntest.PDF("lease")))
	return append([]string{"envelopes", "send", "lease.pdf", "--signer", "Ruiz, Ana (Legal) <ana@example.com>"}, args...)
}

func (s shell) onlyEnvelope() client.Envelope {
	page, err := s.srv.Client().ListEnvelopes(s.t.Context(), client.ListEnvelopesParams{})
	require.NoError(s.t, err)
	require.Len(s.t, page.Content, 1)
	return page.Content[0]
}

func TestSendPassesOnEveryChoiceAndShowsNoToken(t *testing.T) {
	s := newShell(t, bbsigntest.WithWorkspaces("Legal"))
	stdout, stderr := s.start(s.lease("--signer", `"Luis Peña" <luis@example.com>`+"\n", "--sequential", "--otp", "--json",
		"--label", "crm=7", "--message", "Please sign", "--expires", "2099-01-01", "--workspace", "LEGAL")...).exits(0)

	e := s.onlyEnvelope()
	assert.JSONEq(t, `{"id":"`+e.ID+`","status":"SENT"}`, stdout)
	assert.Equal(t, []string{"lease", "Please sign", "Legal", "7", "Ruiz, Ana (Legal)", "Luis Peña"},
		[]string{e.Title, e.Message, e.WorkspaceName, e.Labels["crm"], e.Signers[0].Name, e.Signers[1].Name})
	assert.Equal(t, events.SignerStatusPending, e.Signers[1].Status)
	assert.True(t, e.OTPRequired)
	assert.NotNil(t, e.ExpiresAt)
	mail, err := s.srv.Mail(e.ID, "ana@example.com")
	require.NoError(t, err)
	assert.NotContains(t, stderr, mail.Token)
}

func TestSendReportsEveryFaultBeforeAnyCall(t *testing.T) {
	s := newShell(t)
	s.write("empty.pdf", "")
	s.write("word.pdf", "PK")
	s.write("huge.pdf", "%PDF-")
	require.NoError(t, os.Truncate(s.path("huge.pdf"), client.MaxFileBytes+1))
	out := s.fails(s.lease("missing.pdf", "empty.pdf", "word.pdf", "huge.pdf", ".", "./lease.pdf", "--expires", "2020-01-01", "--label", "crm",
		"--signer", "luis@example.com", "--signer", "Luis <luis@example>", "--signer", "Ana <ANA@example.com>", "--signer", hostile+" <l@example.com>")...)
	for _, want := range []string{
		`"missing.pdf"`, "it is empty", "not a PDF", "50 MB", "a folder", "it is given twice", "in the past", "KEY=VALUE",
		"one name and address", "not an e-mail address", "address is given twice", "control character",
	} {
		assert.Contains(t, out, want)
	}
	assert.Contains(t, s.fails("envelopes", "send", "lease.pdf"), "no signer")
	assert.Contains(t, s.ok(s.lease("--dry-run")...), `Would send "lease"`)
	assert.Empty(t, s.srv.Calls())
}

func TestSendKeepsASignersNameAsTyped(t *testing.T) {
	s := newShell(t)
	for typed, want := range map[string]string{
		`Ana "Nita" <a@example.com>`:           `Ana "Nita"`,
		`"Nita" Ruiz <a@example.com>`:          `"Nita" Ruiz`,
		`"Ruiz, Ana" <a@example.com>`:          "Ruiz, Ana",
		"A@example.com <a@example.com>":        "A@example.com",
		"Ana\u00a0<a@example.com\u00a0>\u00a0": "Ana",
	} {
		signer := decode[client.CreateEnvelopeRequest](t, s.ok(s.lease("--signer", typed, "--dry-run", "--json")...)).Signers[1]
		assert.Equal(t, client.CreateSignerSpec{Name: want, Email: "a@example.com"}, signer)
	}
}

func TestSendRefusesASignerWhoWouldGetNoMail(t *testing.T) {
	s := newShell(t)
	for typed, want := range map[string]string{
		"Luis <luis@example.com\u200b>":           "invisible character",
		"Luis <luis\u00a0p@example.com>":          "invisible character",
		"luis@example.com, Eva <eva@example.com>": "one name and address",
	} {
		assert.Contains(t, s.fails(s.lease("--signer", typed)...), want)
	}
	assert.Empty(t, s.srv.Calls())
}

func TestSendSaysWhatExistsAfterAFailure(t *testing.T) {
	t.Run("upload", func(t *testing.T) {
		s := newShell(t)
		s.srv.FailNext("uploadDocument", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded})
		assert.Contains(t, s.fails(s.lease()...), "No envelope was created")
		assert.Zero(t, s.srv.Calls()["createEnvelope"])
	})
	t.Run("lost answer to create", func(t *testing.T) {
		s := newShell(t)
		s.srv.LoseNextReply("createEnvelope")
		assert.Contains(t, s.fails(s.lease()...), `a draft titled "lease" may exist`)
		assert.Equal(t, events.EnvelopeStatusDraft, s.onlyEnvelope().Status)
	})
	t.Run("lost answer to send", func(t *testing.T) {
		s := newShell(t)
		s.srv.LoseNextReply("sendEnvelope")
		assert.Contains(t, s.fails(s.lease()...), s.onlyEnvelope().ID+" exists and may have been sent")
	})
	t.Run("output that cannot be written", func(t *testing.T) {
		s := newShell(t)
		p := s.prepare(s.lease()...)
		readOnly, err := os.Open(s.path("lease.pdf"))
		require.NoError(t, err)
		p.cmd.Stdout = readOnly
		_, stderr := p.start().exits(1)
		assert.Contains(t, stderr, s.onlyEnvelope().ID)
		require.NoError(t, readOnly.Close())
	})
	t.Run("refused send, and the advice works", func(t *testing.T) {
		s := newShell(t)
		s.srv.FailNext("sendEnvelope", client.Error{StatusCode: 429, Code: client.ErrorCodeQuotaExceeded})
		advice := regexp.MustCompile(`envelopes send --from-draft \S+`).FindString(s.fails(s.lease()...))
		s.ok(strings.Fields(advice)...)
		assert.Equal(t, events.EnvelopeStatusSent, s.onlyEnvelope().Status)
	})
}

func TestSendCanStopAtADraft(t *testing.T) {
	s := newShell(t)
	s.ok(s.lease("--draft")...)
	assert.Equal(t, events.EnvelopeStatusDraft, s.onlyEnvelope().Status)
}

func TestInterruptDuringCreateWarnsOfTheDraft(t *testing.T) {
	creating := make(chan struct{})
	s := newShell(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/api/v1/envelopes" {
				next.ServeHTTP(w, r)
				return
			}
			close(creating)
			<-t.Context().Done()
		})
	}))
	p := s.start(s.lease()...)
	<-creating
	p.signal(os.Interrupt)
	_, stderr := p.exits(130)
	assert.Contains(t, stderr, "may exist")
}
