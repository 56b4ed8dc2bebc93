package main_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"
	_ "time/tzdata" // for a machine that has no zones

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

var overQuota = client.Error{StatusCode: http.StatusTooManyRequests, Code: client.ErrorCodeQuotaExceeded}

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
	s := newShell(t, bbsigntest.WithWorkspaces("Legal"), bbsigntest.WithLabelKeys("crm"))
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
	out := s.fails(s.lease("missing.pdf", "empty.pdf", "word.pdf", "huge.pdf", ".", "./lease.pdf", "--expires", "2020-01-01", "--label", "crm", "--link-ttl", "3",
		"--signer", "luis@example.com", "--signer", "Luis <luis@example>", "--signer", "Ana <ANA@example.com>", "--signer", hostile+" <l@example.com>")...)
	for _, want := range []string{
		`"missing.pdf"`, `file "empty.pdf": it is empty`, "48h or 14d", "not a PDF", "50 MB", "a folder", "it is given twice", "in the past", "KEY=VALUE",
		"one name and address", "not an e-mail address", "address is given twice", "control character",
	} {
		assert.Contains(t, out, want)
	}
	assert.Contains(t, s.fails("envelopes", "send", "lease.pdf"), "no signer")
	assert.Contains(t, s.ok(s.lease("--dry-run")...), `Would send "lease"`)
	assert.Empty(t, s.srv.Calls())
}

func TestSendDecodesMailSyntaxAndNumbersItsSigners(t *testing.T) {
	s := newShell(t)
	req := decode[client.CreateEnvelopeRequest](t, s.ok(s.lease("--signer", "'Nora Vidal' <nora@example.com>", "--link-ttl", "14d", "--dry-run", "--json")...))
	assert.Equal(t, client.CreateSignerSpec{Name: "Nora Vidal", Email: "nora@example.com", SignOrder: 2}, req.Signers[1])
	assert.EqualValues(t, 14*24, req.LinkTTLHours)
	assert.Contains(t, s.fails(s.lease("--signer", "Nora <nora@example.com\ufffd>")...), "not a host name")
	assert.Empty(t, s.srv.Calls())
}

func TestADayEndsAtItsLastMomentWhenTheClocksChange(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows ignores TZ")
	}
	s := newShell(t)
	for _, tc := range []struct{ zone, typed, want string }{
		{"America/Santiago", "2077-09-04", "2077-09-04T23:59:59-04:00"}, // the next day has no midnight
		{"America/Santiago", "2077-09-05", "2077-09-05T23:59:59-03:00"},
		{"America/Santiago", "2077-04-03", "2077-04-03T23:59:59-04:00"}, // its last hour comes twice
		{"America/Havana", "2077-11-06", "2077-11-06T23:59:59-04:00"},   // the next day has two midnights
		{"Pacific/Kiritimati", "4 sep 2077", "2077-09-04T23:59:59+14:00"},
		{"America/Bogota", "2077-09-04 17:00", "2077-09-04T17:00:00-05:00"},
	} {
		req := decode[client.CreateEnvelopeRequest](t, s.with("TZ="+tc.zone).ok(s.lease("--expires", tc.typed, "--dry-run", "--json")...))
		assert.Equal(t, tc.want, req.ExpiresAt.Format(time.RFC3339), tc.zone)
	}
	assert.Contains(t, s.fails(s.lease("--expires", "03/04/2077")...), "year last")
	assert.Contains(t, s.with("TZ=America/Santiago").fails(s.lease("--expires", "2077-09-05T00:30")...), "the clocks go forward")
}

func TestSendWithAKeySendsOnce(t *testing.T) {
	s := newShell(t)
	id := s.ok(s.lease("--key", "lease-1")...)
	elsewhere := s
	elsewhere.dir = t.TempDir()
	assert.Equal(t, id, elsewhere.ok(elsewhere.lease("--key", "lease-1", "--expires", "2020-01-01")...))
	assert.Contains(t, s.fails(s.lease("--key", "lease-1", "--title", "Loan")...), s.onlyEnvelope().ID+": the key was used for another contract")
	assert.Contains(t, s.fails(s.lease("--key", "lease-2", "--expires", "2020-01-01")...), "--expires: 2020-01-01")
	assert.Contains(t, s.fails(s.lease("--key", " ")...), "--key is empty")
	assert.NotEqual(t, id, s.ok(s.lease("--key", "lease-1", "--ledger", "another")...))
}

func TestSendWithNoKeyFinishesAFailedRunAndRepeatsAGoodOne(t *testing.T) {
	s := newShell(t)
	s.srv.FailNext("sendEnvelope", overQuota)
	assert.Contains(t, s.fails(s.lease()...), "envelope "+s.onlyEnvelope().ID)
	id := s.ok(s.lease()...)
	assert.Equal(t, events.EnvelopeStatusSent, s.onlyEnvelope().Status)
	assert.NotEqual(t, id, s.ok(s.lease()...))
}

func TestSendGetsThroughLostAnswers(t *testing.T) {
	s := newShell(t)
	for _, operation := range []string{"uploadDocument", "createEnvelope", "sendEnvelope"} {
		s.srv.LoseNextReply(operation)
	}
	assert.Equal(t, s.ok(s.lease()...), s.onlyEnvelope().ID+"\n")
	assert.Equal(t, events.EnvelopeStatusSent, s.onlyEnvelope().Status)
}

func TestAClosedPipeLosesNoEnvelope(t *testing.T) {
	s := newShell(t)
	r, closed, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, r.Close())
	defer func() { _ = closed.Close() }()

	p := s.prepare(s.lease()...)
	p.cmd.Stdout, p.cmd.Stderr = closed, closed
	p.start().exits(1)
	p = s.prepare(s.lease()...)
	p.cmd.Stdout = closed
	_, stderr := p.start().exits(1)
	assert.Contains(t, stderr, s.onlyEnvelope().ID)
	assert.Equal(t, s.ok(s.lease()...), s.onlyEnvelope().ID+"\n")
}

func TestSendCanStopAtADraft(t *testing.T) {
	s := newShell(t)
	id := s.ok(s.lease("--draft")...)
	assert.Equal(t, events.EnvelopeStatusDraft, s.onlyEnvelope().Status)
	s.ok("envelopes", "send", "--from-draft", id)
	assert.Equal(t, events.EnvelopeStatusSent, s.onlyEnvelope().Status)
}

// withholdCreates carries out each create, says so, and never answers it.
func withholdCreates(created chan<- struct{}) bbsigntest.Option {
	return bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost || r.URL.Path != "/api/v1/envelopes" {
				next.ServeHTTP(w, r)
				return
			}
			next.ServeHTTP(httptest.NewRecorder(), r)
			created <- struct{}{}
			<-r.Context().Done()
		})
	})
}

func TestASignalDuringACreateLosesNoEnvelope(t *testing.T) {
	for sig, status := range map[os.Signal]int{os.Interrupt: 130, syscall.SIGHUP: 1, os.Kill: -1} {
		t.Run(sig.String(), func(t *testing.T) {
			if signal.Ignored(sig) {
				t.Skip("the command would inherit that this signal is ignored")
			}
			created := make(chan struct{}, 1)
			s := newShell(t, withholdCreates(created))
			p := s.start(s.lease()...)
			<-created
			p.signal(sig)
			if _, stderr := p.exits(status); sig != os.Kill {
				assert.Contains(t, stderr, s.onlyEnvelope().ID)
			}
			assert.Equal(t, s.ok(s.lease()...), s.onlyEnvelope().ID+"\n")
			assert.Equal(t, events.EnvelopeStatusSent, s.onlyEnvelope().Status)
		})
	}
}

func TestAFailedRunsDraftIsNotSentWithoutWhatWasAddedAndCanBeCancelled(t *testing.T) {
	s := newShell(t)
	s.srv.FailNext("sendEnvelope", overQuota)
	s.fails(s.lease("--otp=false")...)
	draft := s.onlyEnvelope().ID
	assert.Contains(t, s.fails(s.lease("--otp")...), "no one-time code: cancel it")
	s.ok("envelopes", "cancel", draft)
	assert.NotContains(t, s.ok(s.lease("--otp")...), draft)
	assert.Equal(t, &client.EnvelopeStats{Total: 2, Sent: 1, Cancelled: 1}, s.envelopeStats())
}

func TestADryRunChecksTheKeyAndTheWorkspace(t *testing.T) {
	s := newShell(t)
	s.ok(s.lease("--key", "k")...)
	assert.Contains(t, s.ok(s.lease("--key", "k", "--dry-run")...), s.onlyEnvelope().ID)
	assert.Contains(t, s.fails(s.lease("--key", "k", "--title", "Loan", "--dry-run")...), "another title")
	assert.Contains(t, s.fails(s.lease("--workspace", "nope", "--dry-run")...), "no workspace")
}
