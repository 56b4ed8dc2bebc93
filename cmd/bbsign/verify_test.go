package main_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const captured = `{"id":"evt-1","type":"webhook.test","data":{"name":"Peña"}}`

func TestVerifyAcceptsAGoodDelivery(t *testing.T) {
	s := newShell(t)
	s.write("body.json", captured)
	header := webhooks.Sign([]byte(captured), time.Now(), webhookSecret)
	assert.Equal(t, "Verified: webhook.test evt-1\n", s.ok("verify", "--signature", "x-bbsign-signature: "+header+"\r\n", "body.json"))
	s.ok("verify", "--signature", `"`+header+`"`, "body.json") // as a log quotes it

	s.stdin = captured
	old := webhooks.Sign([]byte(captured), time.Now().Add(-time.Hour), webhookSecret)
	assert.JSONEq(t, `{"verified":true,"eventId":"evt-1","type":"webhook.test"}`, s.ok("verify", "--signature", old, "--ignore-age", "--json"))
}

func TestVerifySaysWhyNot(t *testing.T) {
	s := newShell(t)
	sign := func(body, secret string) string { return webhooks.Sign([]byte(body), time.Now(), secret) }
	good, old := sign(captured, webhookSecret), webhooks.Sign([]byte(captured), time.Now().Add(-time.Hour), webhookSecret)
	decoded, err := base64.StdEncoding.DecodeString(webhookSecret)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(captured + "\r\n")
	require.NoError(t, err)

	for _, c := range []struct{ header, body, want string }{
		{old, captured, `^Age: .* 36\d\d s behind`},
		{old, captured + "\n", `(?s)newline.*Age:`},
		{"v1=abc", captured, "exactly one t"},
		{"", captured, "no X-BBSign-Signature"},
		{good, captured + "\n", "newline or other white space was added"},
		{sign(captured+"\n", webhookSecret), captured, "newline was removed"},
		{good, utf16, "UTF-16.*newline"},
		{good, strings.ReplaceAll(captured, ",", ",\n  "), "reformatted"},
		{good, strings.ReplaceAll(captured, "ñ", "\xf1"), "not UTF-8"},
		{good, captured[:20], "cut short"},
		{good, "", "empty"},
		{sign(captured, string(decoded)), captured, "base64-decoded it"},
		{sign(captured, "another"), captured, "another webhook's"},
	} {
		s.stdin = c.body
		assert.Regexp(t, c.want, s.fails("verify", "--signature", c.header))
	}
}
