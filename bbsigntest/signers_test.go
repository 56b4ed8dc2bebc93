package bbsigntest_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func signature() client.SignRequest {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 2))); err != nil {
		panic(err)
	}
	return client.SignRequest{SignatureImage: dataURL(picture.Bytes())}
}

func dataURL(content []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(content)
}

func (f *fixture) statuses(id string) string {
	e := f.envelope(id)
	text := string(e.Status) + ":"
	for _, signer := range e.Signers {
		text += " " + string(signer.Status)
	}
	return text
}

func TestGroupsSignInTurn(t *testing.T) {
	f := start(t)
	const boss = "boss@example.com"
	signers := append([]client.CreateSignerSpec{{Name: "Boss", Email: boss, SignOrder: 5}}, twoSigners...)
	assert.Equal(t, "SENT: NOTIFIED NOTIFIED NOTIFIED", f.statuses(f.send(client.CreateEnvelopeRequest{Signers: signers})))

	inTurn := client.CreateEnvelopeRequest{Signers: signers, SequentialSigning: new(true)}
	id := f.send(inTurn)
	assert.Empty(t, f.token(id, boss))
	require.ErrorContains(t, f.Sign(id, boss), "not the turn")
	require.ErrorContains(t, f.Sign(id, "nobody@example.com"), "has no signer")

	require.NoError(t, f.View(id, ana))
	assert.Equal(t, "SENT: PENDING VIEWED NOTIFIED", f.statuses(id))
	require.NoError(t, f.Sign(id, luis))
	assert.Equal(t, "IN_PROGRESS: PENDING VIEWED SIGNED", f.statuses(id))
	require.ErrorContains(t, f.Sign(id, luis), "signed already")
	require.NoError(t, f.Sign(id, ana))
	assert.Equal(t, "IN_PROGRESS: NOTIFIED SIGNED SIGNED", f.statuses(id))

	assert.Equal(t, "COMPLETED: SIGNED SIGNED SIGNED", f.statuses(f.signed(f.send(inTurn))))
	assert.Equal(t, "SENT: NOTIFIED PENDING", f.statuses(ok(f.Seed(bbsigntest.Sample{Sequential: true}))))
}

func TestSigningThroughTheAPI(t *testing.T) {
	f := start(t)
	e := f.listen(200, bbsigntest.WithTypes(events.TypeSignerViewed))
	id := f.send(placed(f.upload()))
	token := f.token(id, luis)

	doc := ok(f.c.GetSigningAccess(f.ctx, token)).Documents[0]
	assert.Equal(t, []client.SignerSignaturePlacement{{X: 0.7, Y: 0.9, Width: 0.3, Height: 0.1}}, doc.SignaturePlacements)
	for range 2 {
		require.NoError(t, f.c.RecordDocumentOpened(f.ctx, token))
		require.NoError(t, f.c.RecordDocumentClosed(f.ctx, token, client.ViewClosedRequest{DurationMs: 900}))
	}
	f.Settle()
	assert.Len(t, e.bodies, 1, "only the first view is an event")
	f.refused(errOf(f.c.GetSignedCopy(f.ctx, token)), 409, client.ErrorCodeEnvelopeNotCompleted)

	req := signature()
	req.DocumentHashes = []client.DocumentHash{{DocumentID: doc.ID, SHA256: hash(get(doc.DownloadURL).body)}}
	assert.False(t, ok(f.c.SubmitSignature(f.ctx, token, req)).Completed)
	f.refused(errOf(f.c.SubmitSignature(f.ctx, token, req)), 409, "INVALID_STATE")
	assert.True(t, ok(f.c.GetSigningAccess(f.ctx, token)).AlreadySigned)

	result := ok(f.c.SubmitSignature(f.ctx, f.token(id, ana), req))
	assert.True(t, result.Completed)
	signed := get(f.document(id).SignedURL)
	assert.Equal(t, signed, get(result.SignedDocumentURLs[doc.ID]))
	assert.Equal(t, signed, get(ok(f.c.GetSignedCopy(f.ctx, token)).Documents[0].SignedDownloadURL))
}

func TestBadSignatures(t *testing.T) {
	f := start(t)
	id := f.sent()
	good := signature().SignatureImage
	for _, test := range []struct {
		req    client.SignRequest
		status int
		code   client.ErrorCode
	}{
		{client.SignRequest{SignatureImage: dataURL([]byte("text"))}, 400, client.ErrorCodeSignatureImageInvalid},
		{client.SignRequest{SignatureImage: strings.Split(good, ",")[1]}, 400, client.ErrorCodeSignatureImageInvalid},
		{client.SignRequest{SignatureImage: dataURL(make([]byte, 1<<20+1))}, 400, client.ErrorCodeSignatureImageTooLarge},
		{client.SignRequest{SignatureImage: good, SignatureMethod: "STAMPED"}, 400, client.ErrorCodeSignatureMethodInvalid},
		{client.SignRequest{SignatureImage: good, DocumentHashes: []client.DocumentHash{{DocumentID: absentID}}}, 409, client.ErrorCodeDocumentHashMismatch},
		{client.SignRequest{SignatureImage: good, DocumentHashes: []client.DocumentHash{{DocumentID: f.document(id).ID, SHA256: hash("")}}}, 409, client.ErrorCodeDocumentHashMismatch},
	} {
		f.refused(errOf(f.c.SubmitSignature(f.ctx, f.token(id, ana), test.req)), test.status, test.code)
	}
	assert.Equal(t, "SENT: NOTIFIED NOTIFIED", f.statuses(id))
}

func TestOneTimeCodes(t *testing.T) {
	f := start(t)
	e, id := f.listen(200), ok(f.Seed(bbsigntest.Sample{OTP: true}))
	token, req := f.token(id, ana), signature()
	ask := func() *client.OTPChallenge {
		challenge := ok(f.c.RequestSigningOTP(f.ctx, token))
		req.ChallengeID = challenge.ChallengeID
		return challenge
	}
	verify := func(code string) bool {
		return ok(f.c.VerifySigningOTP(f.ctx, token, client.VerifyOTPRequest{ChallengeID: req.ChallengeID, Code: code})).Verified
	}
	mailed := func() string { return ok(f.Mail(id, ana)).Code }
	sign := func() error { return errOf(f.c.SubmitSignature(f.ctx, token, req)) }

	f.refused(sign(), 422, "BUSINESS_RULE_VIOLATION")
	first := ask()
	assert.Regexp(t, `^\d{6}$`, mailed())
	assert.Equal(t, []int64{900, 60}, []int64{first.ExpiresInSeconds, first.ResendAvailableInSeconds})
	f.refused(sign(), 422, "BUSINESS_RULE_VIOLATION")

	for range 3 {
		assert.False(t, verify("wrong"))
	}
	assert.False(t, verify(mailed()), "no tries are left")
	tooSoon := ask()
	assert.Equal(t, first.ChallengeID, tooSoon.ChallengeID)
	assert.True(t, tooSoon.CodeUnusable)

	f.Advance(time.Minute)
	assert.True(t, ask().Resent)
	outdated := client.VerifyOTPRequest{ChallengeID: first.ChallengeID, Code: mailed()}
	f.refused(errOf(f.c.VerifySigningOTP(f.ctx, token, outdated)), 404, client.ErrorCodeNotFound)
	f.Advance(15 * time.Minute)
	assert.False(t, verify(mailed()), "the code is too old")

	ask()
	assert.True(t, verify(mailed()))
	f.Advance(15 * time.Minute)
	f.refused(sign(), 409, client.ErrorCodeOTPVerificationExpired)

	ask()
	req.OTPCode = mailed()
	require.NoError(t, sign())
	f.Settle()
	assert.Equal(t, "EMAIL_LINK_OTP", received[*events.SignerSigned](e)[0].Signer.AuthMethod)
}

func TestLinksLast72HoursByDefault(t *testing.T) {
	f := start(t)
	sample, usual := f.sent(), f.send(client.CreateEnvelopeRequest{Signers: twoSigners})
	short := f.send(client.CreateEnvelopeRequest{Signers: twoSigners, LinkTTLHours: 1})
	open := func(id string) error { return errOf(f.c.GetSigningAccess(f.ctx, f.token(id, ana))) }
	f.Advance(71 * time.Hour)
	require.NoError(t, open(usual))
	require.ErrorIs(t, open(short), client.ErrNotFound)
	f.Advance(time.Hour)
	require.ErrorIs(t, open(usual), client.ErrNotFound)
	require.ErrorContains(t, f.SignAll(usual), "ran out after 72 hours")
	assert.Equal(t, "SENT: NOTIFIED NOTIFIED", f.statuses(usual))
	require.NoError(t, open(sample))
}

func TestRateLimits(t *testing.T) {
	f := start(t)
	done := f.token(f.completed(), ana)
	for _, test := range []struct {
		limit int
		per   time.Duration
		call  func() error
	}{
		{10, time.Minute, func() error { return errOf(f.c.VerifyDocumentFile(f.ctx, strings.NewReader("text"))) }},
		{30, time.Minute, func() error { return errOf(f.c.SubmitSignature(f.ctx, f.token(f.sent(), ana), signature())) }},
		{5, 10 * time.Minute, func() error { return errOf(f.c.RestoreSignedCopy(f.ctx, done)) }},
	} {
		for range test.limit {
			require.NoError(t, test.call())
		}
		wait := f.refused(test.call(), 429, client.ErrorCodeRateLimited).RetryAfter
		assert.InDelta(t, test.per.Seconds(), wait.Seconds(), 10)
		f.Advance(wait)
		require.NoError(t, test.call())
	}
}

func TestAThirdSignatureAtOnceIsRefused(t *testing.T) {
	f := start(t)
	token := f.token(f.sent(), ana)
	for range 2 {
		conn := ok(net.Dial("tcp", strings.TrimPrefix(f.URL, "http://")))
		t.Cleanup(func() { assert.NoError(t, conn.Close()) })
		fmt.Fprintf(conn, "POST /api/v1/sign/%s/sign HTTP/1.1\r\nHost: test\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n", token)
		ok(conn.Read(make([]byte, 1))) // the server now waits for the body
	}
	assert.Equal(t, time.Second, f.refused(errOf(f.c.SubmitSignature(f.ctx, token, signature())), 503, client.ErrorCodeSigningBusy).RetryAfter)
}

func TestASealIsCheckedByItsEnvelopeUntilThatIsArchived(t *testing.T) {
	f := start(t)
	id := f.completed()
	mail := ok(f.Mail(id, luis))
	check := func(id, h string) *client.SealVerification {
		return ok(f.c.VerifyDocument(f.ctx, client.VerifyDocumentParams{ID: id, H: h}))
	}
	assert.Equal(t, id, mail.SealID)
	assert.Equal(t, luis, check(id, mail.SealHash).SignerEmail)
	assert.True(t, check(id, mail.SealHash).Valid)
	assert.False(t, check(id, hash("")[:16]).Valid)
	assert.False(t, check(f.envelope(id).Signers[1].ID, mail.SealHash).Valid)
	f.Advance(31 * day)
	assert.False(t, check(id, mail.SealHash).Valid)
}

func TestVerifyByFileKnowsSignedCopiesOnly(t *testing.T) {
	f := start(t)
	id := f.completed()
	doc := f.document(id)
	check := func(link string) *client.FileVerification {
		return ok(f.c.VerifyDocumentFile(f.ctx, strings.NewReader(get(link).body)))
	}
	signed := check(doc.SignedURL)
	assert.True(t, signed.Match)
	assert.Equal(t, doc.ID, signed.DocumentID)
	assert.Equal(t, "a***@example.com", signed.Signers[0].EmailMasked)
	assert.Equal(t, &client.FileVerification{SHA256: doc.OriginalSHA256}, check(doc.DownloadURL))

	require.NoError(t, f.ForgetSignedCopies(id))
	assert.Equal(t, &client.FileVerification{SHA256: signed.SHA256}, check(doc.SignedURL))
}
