package main_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const batchHeader = "key,title,file,signer1_name,signer1_email"

type batchRow struct {
	Row                            int
	Key, Result, ID, Status, Error string
	Request                        client.CreateEnvelopeRequest
}

// batch writes a sheet, and returns the command that sends it.
func (s shell) batch(sheet string, args ...string) []string {
	s.write("lease.pdf", string(bbsigntest.PDF("lease")))
	s.write("sheet.csv", sheet)
	return append([]string{"envelopes", "send-batch", s.path("sheet.csv")}, args...)
}

func leaseRows(n int) string {
	var sheet strings.Builder
	sheet.WriteString(batchHeader + "\n")
	for i := range n {
		fmt.Fprintf(&sheet, "%03d,Lease,lease.pdf,Tenant %d,tenant%[2]d@example.com\n", i, i)
	}
	return sheet.String()
}

func (s shell) envelopeStats() *client.EnvelopeStats {
	stats, err := s.srv.Client().GetEnvelopeStats(s.t.Context(), client.GetEnvelopeStatsParams{})
	require.NoError(s.t, err)
	return stats
}

func TestBatchPassesOnEveryColumn(t *testing.T) {
	s := newShell(t, bbsigntest.WithWorkspaces("Legal"), bbsigntest.WithLabelKeys("unit"))
	s.write("annex.pdf", string(bbsigntest.PDF("annex")))
	rows := decode[[]batchRow](t, s.ok(s.batch(batchHeader+",file2,signer2_name,signer2_email,expires,sequential,otp,workspace,label:Unit\n"+
		`007,Lease,lease.pdf,"Ruiz, Ana",ana@example.com,.\annex.pdf,Luis Peña,luis@example.com,2077-03-04,Sí,TRUE,legal,4B`, "--yes", "--json")...))

	e := s.onlyEnvelope()
	assert.Equal(t, []batchRow{{Row: 2, Key: "007", Result: "sent", ID: e.ID, Status: "SENT"}}, rows)
	assert.Equal(t, []string{"Lease", "Legal", "4B", "Ruiz, Ana", "Luis Peña", "2077-03-04 23:59"},
		[]string{e.Title, e.WorkspaceName, e.Labels["unit"], e.Signers[0].Name, e.Signers[1].Name, e.ExpiresAt.Local().Format("2006-01-02 15:04")})
	assert.Equal(t, events.SignerStatusPending, e.Signers[1].Status)
	assert.True(t, e.OTPRequired)
	assert.EqualValues(t, 2, e.DocumentCount)
}

func TestBatchNamesEveryProblemAndBillsNothing(t *testing.T) {
	s := newShell(t)
	out := s.fails(s.batch(batchHeader+`,signer2_name,signer2_email,signer3_name,signer3_email,expires,otp,workspace
a,Lease,lease.pdf,Ana,ana@example.com
a,,missing.pdf,Ana,ana@example,Luis,,,,03/04/2077,perhaps,Nowhere

,#N/A,,,,,,,,2020-01-01
1.23E+15,Lease,lease.pdf,Ana,ana@example.com,,,Eva,eva@example.com,,,,stray
`, "--yes")...)
	for _, want := range []string{
		`row 3, column key: "a" is also the key of row 2`, "row 3, column title: it is empty", "row 3, column file: ", "missing.pdf",
		"row 3, column signer1_email: ", "row 3, column signer2_email: it is empty", `row 3, column expires: "03/04/2077" has its year last`,
		"row 3, column otp: ", "row 3, column workspace: ", "row 5, column key: it is empty", "row 5, column title: #N/A",
		"row 5, column file: there is no file", "row 5, column signer1_name: there is no signer", "row 5, column expires: 2020",
		"row 6, column key: 1.23E+15", "row 6, column signer3_name: signer2 is empty", `row 6, column 13: "stray"`,
	} {
		assert.Contains(t, out, want)
	}
	assert.NotContains(t, out, "row 2,")

	out = s.fails(s.batch("key,Title,title,signer1_name,signer1_email,notes\nx\n", "--yes")...)
	for _, want := range []string{"column title: it is there twice", `column "notes": there is no such column`, "the column file is missing"} {
		assert.Contains(t, out, want)
	}
	assert.Zero(t, s.srv.Calls()["uploadDocument"])
}

func TestBatchAsksBeforeItBills(t *testing.T) {
	s := newShell(t)
	args := s.batch(leaseRows(3))
	for _, s.stdin = range []string{"", "no\n"} {
		assert.Contains(t, s.fails(args...), "This bills 3 envelopes")
	}
	assert.Contains(t, s.ok(append(args, "--dry-run")...), "not sent")
	assert.Contains(t, s.with("BBSIGN_CLIENT_ID=").ok(append(args, "--dry-run")...), "not sent")
	assert.Zero(t, s.srv.Calls()["uploadDocument"])
	s.stdin = "Y\r\n"
	s.ok(args...)
	assert.EqualValues(t, 3, s.envelopeStats().Sent)
}

func TestBatchBillsNothingTwiceFromACopyOfTheSheet(t *testing.T) {
	s := newShell(t)
	s.srv.LoseNextReply("createEnvelope")
	first := decode[[]batchRow](t, s.ok(s.batch(leaseRows(3), "--yes", "--json")...))

	s.dir = t.TempDir()
	stdout, stderr := s.start(s.batch(leaseRows(4), "--yes", "--json")...).exits(0)
	assert.Contains(t, stderr, "This bills 1 envelope.")
	for i, r := range decode[[]batchRow](t, stdout)[:3] {
		assert.Equal(t, []string{first[i].ID, "sent before"}, []string{r.ID, r.Result})
	}
	assert.Contains(t, s.fails(s.batch(strings.Replace(leaseRows(5), "Tenant 1", "Another", 1), "--yes")...), "row 3, column key: send: envelope "+first[1].ID)
	assert.Contains(t, s.fails(s.batch(strings.ReplaceAll(leaseRows(4), "\n00", "\n"), "--yes")...), "row 5, column key: this contract was sent under the key \"003\"")
	assert.EqualValues(t, 4, s.envelopeStats().Total)
	s.ok(s.batch(strings.Replace(leaseRows(4), "003", "Mar-27", 1), "--yes", "--again")...)
	assert.EqualValues(t, 5, s.envelopeStats().Total)
}

func TestBatchReadsASheetAsPeopleSaveIt(t *testing.T) {
	s := newShell(t)
	read := func(sheet string) []batchRow {
		rows := decode[[]batchRow](t, s.ok(s.batch(sheet, "--dry-run", "--json")...))
		for i := range rows {
			rows[i].Row, rows[i].Request.LinkTTLHours = 0, 0
		}
		return rows
	}
	assert.Equal(t,
		read(batchHeader+",expires\n007,Lease,lease.pdf,Luis Peña,luis@example.com,2077-03-04\n"),
		read("\ufeffLeases, March;;\r\n\r\nKey;TITLE ;File 1;Signer1 Name;Signer 1 E-mail;Expires;OTP\r\n;;;;;;FALSE\r\n"+
			"=\"007\"; Lease;lease.pdf;'Luis Peña';luis@example.com\u00a0;2077-03-04 00:00:00;\r\n;;;\r\n"))
}

func TestBatchStopsAtAQuotaAndCarriesOnLater(t *testing.T) {
	s := newShell(t)
	for range 100 {
		s.srv.FailNext("createEnvelope", overQuota)
	}
	out := s.fails(s.batch(leaseRows(100), "--yes")...)
	assert.Contains(t, out, "QUOTA_EXCEEDED")
	assert.Contains(t, out, "100 rows left")
	tried := s.srv.Calls()["createEnvelope"]
	assert.LessOrEqual(t, tried, 64)

	for range 100 - tried { // use up the faults
		_, err := s.srv.Client().CreateEnvelope(t.Context(), client.CreateEnvelopeRequest{})
		require.Error(t, err)
	}
	s.ok(s.batch(leaseRows(100), "--yes")...)
	assert.EqualValues(t, 100, s.envelopeStats().Sent)
	assert.Equal(t, 100, s.srv.Calls()["uploadDocument"])
}

func TestBatchGoesOnPastARowThatIsRefused(t *testing.T) {
	s := newShell(t)
	sheet := strings.Replace(leaseRows(80), "email\n", "email,label:unknown\nbad,Lease,lease.pdf,Ana,ana@example.com,x\n", 1)
	stdout, _ := s.start(s.batch(sheet, "--yes", "--json")...).exits(1)
	assert.Contains(t, decode[[]batchRow](t, stdout)[0].Error, "VALIDATION_FAILED")
	assert.EqualValues(t, 80, s.envelopeStats().Sent)
}

func TestBatchStaysUnderTheCapOnUnattachedUploads(t *testing.T) {
	var mu sync.Mutex
	var uploaded int64
	s := newShell(t, bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/api/v1/documents" {
				next.ServeHTTP(w, r)
				return
			}
			mu.Lock()
			defer mu.Unlock()
			uploaded += r.ContentLength
			w.WriteHeader(http.StatusBadRequest) // before the body, which the emulator would keep
			fmt.Fprint(w, `{"status":400,"code":"VALIDATION_FAILED"}`)
		})
	}))
	args := s.batch(leaseRows(12), "--yes")
	require.NoError(t, os.Truncate(s.path("lease.pdf"), client.MaxFileBytes))
	assert.Contains(t, s.fails(args...), "stopped at row")
	mu.Lock()
	defer mu.Unlock()
	assert.Less(t, uploaded, int64(500<<20))
}

func TestAKilledBatchIsFinishedByTheNextRun(t *testing.T) {
	created := make(chan struct{}, 5)
	s := newShell(t, withholdCreates(created))
	p := s.start(s.batch(leaseRows(5), "--yes")...)
	for range 5 {
		<-created
	}
	p.signal(os.Kill)
	p.exits(-1)
	s.ok(s.batch(leaseRows(5), "--yes")...)
	assert.Equal(t, &client.EnvelopeStats{Total: 5, Sent: 5}, s.envelopeStats())
}

func TestBatchTellsADraftAndACancelledEnvelopeFromOneThatWasSent(t *testing.T) {
	s := newShell(t)
	s.srv.FailNext("sendEnvelope", overQuota)
	s.fails(s.batch(leaseRows(1), "--yes")...)
	result := func(flag string) string {
		return decode[[]batchRow](t, s.ok(s.batch(leaseRows(1), flag, "--json")...))[0].Result
	}
	assert.Equal(t, "draft", result("--dry-run"))
	assert.Contains(t, s.fails(s.batch(leaseRows(1))...), "sends 1 draft")
	assert.Equal(t, "sent", result("--yes"))
	s.ok("envelopes", "cancel", s.onlyEnvelope().ID)
	assert.Regexp(t, "cancelled .* new key", s.ok(s.batch(leaseRows(1))...))
}

func TestAGatewaysRefusalOfOneFileDoesNotStopTheBatch(t *testing.T) {
	s := newShell(t)
	s.srv.FailNext("uploadDocument", client.Error{StatusCode: http.StatusRequestEntityTooLarge})
	assert.Contains(t, s.fails(s.batch(leaseRows(80), "--yes")...), "1 row left")
}

func TestBatchBillsNoRowAgainWhoseKeyWasRewritten(t *testing.T) {
	const rest = ",lease.pdf,Luis Peña,luis@example.com\n"
	for name, rows := range map[string][2]string{
		"and its title, as a number": {"0042,0042" + rest, "42,42" + rest},
		"and its title, as a date":   {"0042,March 2027" + rest, "42,Mar-27" + rest},
		"and its title, as a time":   {"0042,4/1/2027 10:00" + rest, "42,4-Jan-27 10:00 AM" + rest},
		"and its title, in Spanish":  {"0042,4/1/2027" + rest, "42,4 de enero de 2027" + rest},
		"and its spacing":            {"0042,The\u00a0lease" + strings.Replace(rest, " ", "  ", 1), "42,The lease" + rest},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.ok(s.batch(batchHeader+"\n"+rows[0], "--yes")...)
			assert.Contains(t, s.fails(s.batch(batchHeader+"\n"+rows[1], "--yes")...), `under the key "0042"`)
			s.ok(s.batch(batchHeader+"\n43,NDA 2027"+rest+"b-44,April 2027"+rest, "--yes")...) // which are other contracts
			assert.EqualValues(t, 3, s.envelopeStats().Total)
		})
	}

	s := newShell(t)
	sheet := s.batch(batchHeader+"\n42,Lease"+rest, "--yes")
	s.ok("envelopes", "send", s.path("lease.pdf"), "--title", "Lease", "--signer", "Luis Peña <luis@example.com>", "--key", "0042")
	assert.Contains(t, s.fails(sheet...), `under the key "0042"`)

	s.write("other.pdf", string(bbsigntest.PDF("other")))
	s.fails("envelopes", "send", s.path("other.pdf"), "--signer", "Luis Peña <luis@example.com>", "--key", "0042")
	s.ok(s.batch(batchHeader+"\n43,2027"+strings.Replace(rest, "lease", "other", 1), "--yes")...) // since that file was never sent
}

func TestBatchBillsNothingIfADraftCannotBeSent(t *testing.T) {
	s := newShell(t)
	sheet := s.batch(batchHeader+",otp\na,Lease,lease.pdf,Ana,ana@example.com,yes\nb,Lease,lease.pdf,Eva,eva@example.com,yes\n", "--yes")
	draft := []string{"envelopes", "send", s.path("lease.pdf"), "--title", "Lease", "--signer", "Ana <ana@example.com>", "--key", "a"}
	s.ok(append(draft, "--otp=false", "--draft")...)
	assert.Regexp(t, "row 2, column key: .*no one-time code", s.fails(sheet...))
	assert.Contains(t, s.fails(append(draft, "--otp", "--dry-run")...), "no one-time code")
	assert.EqualValues(t, 1, s.envelopeStats().Total)
}

func TestBatchRefusesARoundedNumberInAnyColumn(t *testing.T) {
	s := newShell(t, bbsigntest.WithLabelKeys("account"))
	out := s.fails(s.batch(batchHeader+",label:account\n1E+20,1.5E+17,lease.pdf,Ana,ana@example.com,1.23456789012346E+15\n", "--yes")...)
	assert.Equal(t, 3, strings.Count(out, "has rounded"), out)
}
