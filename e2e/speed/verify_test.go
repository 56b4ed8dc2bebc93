package speed_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"testing"
	"time"

	goccy "github.com/goccy/go-json"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const varieties = 64

func BenchmarkVerify(b *testing.B) {
	for _, s := range sizes {
		b.Run(s.name, func(b *testing.B) {
			all := deliveries(b, s, varieties)
			keyed, prefix, sum := hmac.New(sha256.New, []byte(secret)), []byte("1793697300."), []byte(nil)
			race(b, s.calls(),
				plain("ours", func(i int) error {
					if d := &all[i%varieties]; !webhooks.Verify(d.signature, d.body, secret) {
						return errors.New("refused")
					}
					return nil
				}),
				plain("stripe", func(i int) error {
					d := &all[i%varieties]
					return webhook.ValidatePayload(d.body, d.signature, secret)
				}),
				plain("hmac", func(i int) error { // the least that any verifier on crypto/hmac must do
					keyed.Reset()
					keyed.Write(prefix)
					keyed.Write(all[i%varieties].body)
					if sum = keyed.Sum(sum[:0]); time.Now().IsZero() {
						return errors.New("no clock")
					}
					return nil
				}),
				plain("sha256", func(i int) error {
					if sha256.Sum256(all[i%varieties].body) == [sha256.Size]byte{} {
						return errors.New("no hash")
					}
					return nil
				}))
		})
	}
}

func BenchmarkParse(b *testing.B) {
	for _, s := range sizes {
		b.Run(s.name, func(b *testing.B) {
			all, peer := deliveries(b, s, varieties), newStandard(b)
			var headers []http.Header
			var stripes []delivery
			for _, d := range all {
				headers, stripes = append(headers, d.standardHeaders(b, peer)), append(stripes, d.inStripesShape())
			}
			race(b, s.calls(),
				plain("ours", func(i int) error {
					d := &all[i%varieties]
					_, err := webhooks.Parse(d.signature, d.body, secret)
					return err
				}),
				plain("standard", func(i int) error {
					body := all[i%varieties].body
					if err := peer.Verify(body, headers[i%varieties]); err != nil {
						return err
					}
					return json.Unmarshal(body, new(events.WebhookEvent))
				}),
				plain("goccy", func(i int) error {
					body := all[i%varieties].body
					if err := peer.Verify(body, headers[i%varieties]); err != nil {
						return err
					}
					return goccy.Unmarshal(body, new(events.WebhookEvent))
				}),
				plain("stripe", func(i int) error {
					d := &stripes[i%varieties]
					event, err := webhook.ConstructEvent(d.body, d.signature, secret)
					if err != nil {
						return err
					}
					return json.Unmarshal(event.Data.Raw, new(events.WebhookEventData))
				}))
		})
	}
}
