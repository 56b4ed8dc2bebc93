// Package webhooks receives bb-sign's deliveries: it verifies each one, drops
// repeats, and hands a typed event to your callback.
//
//	h, err := webhooks.NewHandler(os.Getenv("BBSIGN_WEBHOOK_SECRET"), webhooks.Callbacks{
//		EnvelopeCompleted: func(ctx context.Context, e *events.EnvelopeCompleted) error {
//			return markSigned(ctx, e.Envelope.ID)
//		},
//	})
//	if err != nil {
//		log.Fatal(err)
//	}
//	http.Handle("POST /webhooks/bb-sign", h)
//
// bb-sign never resends an event that it saw acknowledged, so a [Handler] answers
// 200 only after the callback has returned nil. An error or a panic gives 500, and
// bb-sign tries again for about 15 hours. Callbacks run at least once, at the same
// time as others, and in no promised order.
//
// [NewTenantHandler] serves many organizations, each with its own secret.
//
// Without net/http, call [Handler.Receive]. [Verify] and [Parse] are the parts, for
// programs that want no handler.
package webhooks
