// Package proof_test holds the SDK to code that others wrote, and to a long run.
package proof_test

import (
	"errors"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85/webhook"
	"pgregory.net/rapid"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// TestMain gives the properties a fixed seed, which -rapid.seed overrides.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	m.Run()
}

// Only canonical headers: stripe-go treats spaces, future times and a repeated t differently.
func TestStripeAndWeVerifyEachOther(t *testing.T) {
	// Some are longer than HMAC's block. One of quotes alone is an unset variable, which verifies nothing.
	secrets := rapid.StringMatching(`[!-~ñ]{1,150}`).Filter(func(s string) bool { return strings.Trim(s, "\"'`") != "" })
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.SliceOfN(rapid.Byte(), 0, 2000).Draw(t, "body")
		secret, newer := secrets.Draw(t, "secret"), secrets.Draw(t, "newer")
		at := time.Now().Add(-time.Duration(rapid.IntRange(0, 240).Draw(t, "age")) * time.Second)

		theirs := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: secret, Timestamp: at}).Header
		require.True(t, webhooks.Verify(theirs, body, secret))
		require.NoError(t, webhook.ValidatePayload(body, webhooks.Sign(body, at, secret), secret))
		require.NoError(t, webhook.ValidatePayload(body, webhooks.Sign(body, at, newer, secret), secret))

		body = append(body, rapid.Byte().Draw(t, "added"))
		require.False(t, webhooks.Verify(theirs, body, secret))
		require.Error(t, webhook.ValidatePayload(body, theirs, secret))
	})
}

func TestASecretOfQuotesAloneVerifiesNothing(t *testing.T) {
	for _, secret := range []string{`""`, `''`, `"`} {
		theirs := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: []byte("{}"), Secret: secret})
		require.False(t, webhooks.Verify(theirs.Header, theirs.Payload, secret), secret)
	}
}
