package speed_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85"

	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/sample"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const secret = "c2VjcmV0IG9mIHRoZSB3ZWJob29rIHVuZGVyIHRlc3Q="

type size struct {
	name      string
	bytes     int
	eventType events.Type
	documents int
}

var (
	small = size{"0.5KB", 520, events.TypeSignerSigned, 0}
	sizes = []size{small, {"1.5KB", 1550, events.TypeEnvelopeCompleted, 2}, {"50KB", 50_000, events.TypeEnvelopeCompleted, 186}}
)

// calls is how many make a turn long enough to include its share of garbage collection.
func (s size) calls() int { return 10_000_000 / s.bytes }

// A delivery is a signed event.
type delivery struct {
	event     events.WebhookEvent
	body      []byte
	signature string
}

// deliveries makes events afresh in each run, so that nothing can be tuned to them.
func deliveries(b *testing.B, s size, n int) []delivery {
	b.Helper()
	source, total := sample.New(uint64(time.Now().UnixNano())), 0
	all := make([]delivery, n)
	for i := range all {
		event := source.Event(s.eventType, s.documents)
		body := sample.JSON(event)
		all[i] = delivery{event, body, webhooks.Sign(body, time.Now(), secret)}
		total += len(body)
	}
	require.InEpsilon(b, s.bytes, total/n, 0.1)
	return all
}

func newStandard(b *testing.B) *standard.Webhook {
	b.Helper()
	peer, err := standard.NewWebhookRaw([]byte(secret))
	require.NoError(b, err)
	return peer
}

func (d delivery) standardHeaders(b *testing.B, peer *standard.Webhook) http.Header {
	b.Helper()
	now := time.Now()
	signature, err := peer.Sign(d.event.ID, now, d.body)
	require.NoError(b, err)
	headers := http.Header{}
	headers.Set(standard.HeaderWebhookID, d.event.ID)
	headers.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	headers.Set(standard.HeaderWebhookSignature, signature)
	return headers
}

// inStripesShape wraps the same data in the least that stripe-go accepts.
func (d delivery) inStripesShape() delivery {
	type data struct {
		Object events.WebhookEventData `json:"object"`
	}
	body := sample.JSON(struct {
		ID         string      `json:"id"`
		Object     string      `json:"object"`
		Type       events.Type `json:"type"`
		APIVersion string      `json:"api_version"`
		Created    int64       `json:"created"`
		Data       data        `json:"data"`
	}{d.event.ID, "event", d.event.Type, stripe.APIVersion, d.event.CreatedAt.Unix(), data{d.event.Data}})
	return delivery{d.event, body, webhooks.Sign(body, time.Now(), secret)}
}
