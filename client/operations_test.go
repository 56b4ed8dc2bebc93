package client_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An operation is one call, the request that it must make, and the fixture that answers it.
type operation struct {
	request, body, reply string
	call                 func(c *client.Client) (any, error)
}

func operations(t *testing.T) []operation {
	const id, token = someID, signingToken
	const envelope, link = "/api/v1/envelopes/" + id, "/api/v1/sign/the%2Fsigning%20token"
	type c = *client.Client
	ctx := t.Context()
	from := time.Date(2026, 11, 3, 9, 15, 0, 0, time.FixedZone("", 3600))
	return []operation{
		{"GET /api/v1/envelopes?page=2&status=SENT&fromDate=2026-11-03T09%3A15%3A00%2B01%3A00&title=a%26b%3Dc%23", "", "PagedEnvelopeResponse", func(c c) (any, error) {
			return c.ListEnvelopes(ctx, client.ListEnvelopesParams{Page: 2, Status: events.EnvelopeStatusSent, FromDate: &from, Title: "a&b=c#"})
		}},
		{"POST /api/v1/envelopes", `{"otpRequired":false,"signers":[{"email":"a@example.com","name":"A"}],"title":"T"}`, "EnvelopeResponse", func(c c) (any, error) {
			return c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{Title: "T", OTPRequired: new(false), Signers: []client.CreateSignerSpec{{Email: "a@example.com", Name: "A"}}})
		}},
		{"GET /api/v1/envelopes/stats?workspaceId=" + id, "", "EnvelopeStatsResponse", func(c c) (any, error) {
			return c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{WorkspaceID: id})
		}},
		{"GET " + envelope, "", "EnvelopeResponse", func(c c) (any, error) { return c.GetEnvelope(ctx, id) }},
		{"POST " + envelope + "/signers", `{"email":"a@example.com","name":"A"}`, "SignerResponse", func(c c) (any, error) {
			return c.AddSigner(ctx, id, client.AddSignerRequest{Email: "a@example.com", Name: "A"})
		}},
		{"POST " + envelope + "/send", "", "SendResponse", func(c c) (any, error) { return c.SendEnvelope(ctx, id) }},
		{"POST " + envelope + "/cancel", "", "", func(c c) (any, error) { return nil, c.CancelEnvelope(ctx, id) }},
		{"GET " + envelope + "/documents", "", "[]DocumentWithUrlsResponse", func(c c) (any, error) { return c.ListEnvelopeDocuments(ctx, id) }},
		{"POST " + envelope + "/documents", "%PDF-", "DocumentResponse", func(c c) (any, error) {
			return c.UploadEnvelopeDocument(ctx, id, "a.pdf", strings.NewReader("%PDF-"))
		}},
		{"POST " + envelope + "/documents/" + id + "/restore", `{"kind":"SIGNED"}`, "DocumentRestoreResponse", func(c c) (any, error) {
			return c.RestoreEnvelopeDocument(ctx, id, id, client.DocumentRestoreRequest{Kind: events.DocumentKindSigned})
		}},
		{"GET " + envelope + "/evidence-certificate", "", "EvidenceCertificateResponse", func(c c) (any, error) { return c.GetEvidenceCertificate(ctx, id) }},
		{"GET " + envelope + "/evidence-certificate/download", "", "EvidenceCertificateDownloadResponse", func(c c) (any, error) { return c.GetEvidenceLinks(ctx, id) }},
		{"POST /api/v1/documents?orgId=" + id, "%PDF-", "UploadedDocumentResponse", func(c c) (any, error) {
			return c.UploadOrgDocument(ctx, id, "a.pdf", strings.NewReader("%PDF-"))
		}},
		{"GET /api/v1/workspaces", "", "[]WorkspaceSummary", func(c c) (any, error) { return c.ListWorkspaces(ctx) }},
		{"GET /api/v1/agreement-copies/" + id, "", "AgreementCopy", func(c c) (any, error) { return c.GetAgreementCopy(ctx, id) }},
		{"GET " + link, "", "SigningAccessResponse", func(c c) (any, error) { return c.GetSigningAccess(ctx, token) }},
		{"POST " + link + "/view-opened", "", "", func(c c) (any, error) { return nil, c.RecordDocumentOpened(ctx, token) }},
		{"POST " + link + "/view-closed", `{"durationMs":5}`, "", func(c c) (any, error) {
			return nil, c.RecordDocumentClosed(ctx, token, client.ViewClosedRequest{DurationMs: 5})
		}},
		{"POST " + link + "/request-otp", "", "OtpRequestResponse", func(c c) (any, error) { return c.RequestSigningOTP(ctx, token) }},
		{"POST " + link + "/verify-otp", `"code":"123456"`, "VerifyOtpResponse", func(c c) (any, error) {
			return c.VerifySigningOTP(ctx, token, client.VerifyOTPRequest{ChallengeID: id, Code: "123456"})
		}},
		{"POST " + link + "/sign", `{"signatureImage":"data:"}`, "SignResponse", func(c c) (any, error) {
			return c.SubmitSignature(ctx, token, client.SignRequest{SignatureImage: "data:"})
		}},
		{"GET " + link + "/signed-documents", "", "SignedCopyResponse", func(c c) (any, error) { return c.GetSignedCopy(ctx, token) }},
		{"POST " + link + "/signed-documents/restore", "", "DocumentRestoreResponse", func(c c) (any, error) { return c.RestoreSignedCopy(ctx, token) }},
		{"GET /api/v1/verify?id=" + id + "&h=00ff", "", "VerifyResponse", func(c c) (any, error) {
			return c.VerifyDocument(ctx, client.VerifyDocumentParams{ID: id, H: "00ff"})
		}},
		{"POST /api/v1/verify/file", "%PDF-", "VerifyFileResponse", func(c c) (any, error) { return c.VerifyDocumentFile(ctx, strings.NewReader("%PDF-")) }},
	}
}

func replyFixture(t *testing.T, name string) string {
	t.Helper()
	if item, ok := strings.CutPrefix(name, "[]"); ok {
		return "[" + replyFixture(t, item) + "]"
	}
	data, err := os.ReadFile("../testdata/replies/" + name + ".json")
	require.NoError(t, err)
	return string(data)
}

var nullMember = regexp.MustCompile(`"\w+": null,|,\s*"\w+": null`)

func TestEveryOperation(t *testing.T) {
	require.Len(t, operations(t), 25)
	for _, op := range operations(t) {
		t.Run(op.request, func(t *testing.T) {
			reply := answer(http.StatusNoContent, "")
			if op.reply != "" {
				reply = answer(http.StatusOK, replyFixture(t, op.reply))
			}
			public := strings.Contains(op.request, "/v1/sign/") || strings.Contains(op.request, "/v1/verify")
			f := newTCPFake(t, func(w http.ResponseWriter, r *http.Request) {
				body, err := io.ReadAll(r.Body)
				assert.NoError(t, err)
				assert.Equal(t, op.request, r.Method+" "+r.RequestURI)
				assert.Contains(t, string(body), op.body)
				assert.Equal(t, op.body == "", r.ContentLength == 0)
				assert.Equal(t, public, r.Header.Get("Authorization") == "")
				reply(w, r)
			})
			result, err := op.call(f.Client)
			require.NoError(t, err)
			assert.Equal(t, public, f.tokens.Load() == 0)
			if op.reply != "" {
				got, err := json.Marshal(result)
				require.NoError(t, err)
				assert.JSONEq(t, nullMember.ReplaceAllString(replyFixture(t, op.reply), ""), string(got), "no field is lost")
			}
		})
	}
}

func TestAnUnreadableReplyIsNeverAResult(t *testing.T) {
	for _, body := range []string{"", "null", "{}", `{"message":"welcome"}`, "<html>Log in</html>", `{"id":`} {
		f := newTCPFake(t, answer(http.StatusOK, body))
		for _, op := range operations(t) {
			if body == "" && op.reply == "" || op.reply == "OtpRequestResponse" && strings.Contains(body, "message") {
				continue // these are what the operation returns
			}
			_, err := op.call(f.Client)
			require.ErrorContains(t, err, "cannot read the reply", "%s got %q", op.request, body)
			writes := op.request != "POST /api/v1/verify/file" && (op.request[0] == 'P' || strings.HasSuffix(op.request, "/download"))
			assert.Equal(t, writes, errors.Is(err, client.ErrOutcomeUnknown), op.request)
		}
	}
}

func TestBadArgumentsMakeNoRequest(t *testing.T) {
	f := newTCPFake(t, success)
	for _, id := range []string{"", "..", "stats", someID + "\n", someID + "/send", "{" + someID + "}", strings.ReplaceAll(someID, "-", "")} {
		_, err := f.GetEnvelope(t.Context(), id)
		require.ErrorIs(t, err, client.ErrInvalidArgument, "%q", id)
		require.ErrorContains(t, err, "id is not a UUID")
	}
	for _, token := range []string{"", " ", ".."} {
		_, err := f.GetSigningAccess(t.Context(), token)
		require.ErrorContains(t, err, "signing token is empty")
	}
	_, err := f.CreateEnvelope(t.Context(), client.CreateEnvelopeRequest{DocumentIDs: []string{"a.pdf"}})
	require.ErrorContains(t, err, "DocumentIDs is not a UUID")
	_, err = f.CreateEnvelope(t.Context(), client.CreateEnvelopeRequest{Title: "Latin-1: \xf3"})
	require.ErrorContains(t, err, "UTF-8")
	_, err = f.ListEnvelopes(t.Context(), client.ListEnvelopesParams{WorkspaceID: "General"})
	require.ErrorContains(t, err, "WorkspaceID is not a UUID")
	assert.Zero(t, f.calls.Load()+f.tokens.Load())
}
