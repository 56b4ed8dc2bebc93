package webhooks_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func ExampleNewHandler() {
	h, err := webhooks.NewHandler("the secret", webhooks.Callbacks{
		SignerSigned: func(_ context.Context, e *events.SignerSigned) error {
			fmt.Println(e.Signer.Name, "signed", e.Envelope.Title)
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	event := bbsigntest.NewEvent(events.TypeSignerSigned)
	for _, key := range []string{"the secret", "the secret", "a forger's guess"} {
		answer := httptest.NewRecorder()
		h.ServeHTTP(answer, bbsigntest.NewRequest("/", event, key))
		fmt.Println(answer.Code)
	}
	// Output:
	// Ana Ruiz signed Service agreement
	// 200
	// 200
	// 401
}

func ExampleNewTenantHandler() {
	secrets := map[string][]string{"north": {"north's secret"}, "south": {"south's secret"}}
	h, err := webhooks.NewTenantHandler(
		func(_ context.Context, tenant string) ([]string, error) { return secrets[tenant], nil },
		webhooks.DispatcherFunc(func(ctx context.Context, e events.Event) error {
			if envelope, ok := events.EnvelopeOf(e); ok {
				fmt.Println(webhooks.Tenant(ctx), "has", envelope.Title, envelope.Status)
			}
			return nil
		}))
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("POST /webhooks/{tenant}", h)

	for _, path := range []string{"/webhooks/north", "/webhooks/south"} {
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, bbsigntest.NewRequest(path, bbsigntest.NewEvent(events.TypeEnvelopeSent), "north's secret"))
		fmt.Println(answer.Code)
	}
	// Output:
	// north has Service agreement SENT
	// 200
	// 401
}

func ExampleHandler_Receive() {
	h, err := webhooks.NewHandler("the secret", webhooks.Callbacks{})
	if err != nil {
		log.Fatal(err)
	}
	body := []byte(`{"id":"evt_1","type":"webhook.test"}`)
	signature := webhooks.Sign(body, time.Now(), "the secret")

	fmt.Println(webhooks.StatusCode(h.Receive(context.Background(), signature, body)))
	// Output: 200
}

func ExampleVerify() {
	body := []byte(`{"id":"evt_1","type":"webhook.test"}`)
	signature := webhooks.Sign(body, time.Now(), "new secret", "old secret")

	fmt.Println(webhooks.Verify(signature, body, "old secret"))
	fmt.Println(webhooks.Verify(signature, append(body, '\n'), "old secret"))
	// Output:
	// true
	// false
}

func ExampleParse() {
	body := []byte(`{"id":"evt_1","type":"webhook.test"}`)
	_, err := webhooks.Parse(webhooks.Sign(body, time.Now(), "another secret"), body, "the secret")
	fmt.Println(webhooks.StatusCode(err), err)
	// Output: 401 webhooks: signature does not match the body and secret
}
