package frameworks_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	aws "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/gin-gonic/gin"
	"github.com/gofiber/fiber/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/examples/frameworks"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func serve(t *testing.T, h http.Handler) string {
	srv := httptest.NewServer(h)
	t.Cleanup(srv.Close)
	return srv.URL
}

func serveFiber(t *testing.T, h *webhooks.Handler) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	app := frameworks.Fiber(h)
	go func() { _ = app.Listener(listener, fiber.ListenConfig{DisableStartupMessage: true}) }()
	t.Cleanup(func() { require.NoError(t, app.Shutdown()) })
	return "http://" + listener.Addr().String()
}

// gateway turns a request into payload format 2.0, and invokes the function as Lambda does.
func gateway(t *testing.T, h *webhooks.Handler, inBase64 bool) http.HandlerFunc {
	function := lambda.NewHandler(frameworks.Lambda(h))
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		req := aws.APIGatewayV2HTTPRequest{Version: "2.0", Headers: map[string]string{}, Body: string(body), IsBase64Encoded: inBase64}
		req.RequestContext.HTTP.Method = r.Method
		for name, values := range r.Header {
			req.Headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
		if inBase64 {
			req.Body = base64.StdEncoding.EncodeToString(body)
		}
		payload, _ := json.Marshal(req)
		result, err := function.Invoke(r.Context(), payload)
		var resp aws.APIGatewayV2HTTPResponse
		if assert.NoError(t, errors.Join(err, json.Unmarshal(result, &resp))) {
			w.WriteHeader(resp.StatusCode)
		}
	}
}

func TestEachReceiver(t *testing.T) {
	gin.SetMode(gin.TestMode)
	type handler = *webhooks.Handler
	for name, start := range map[string]func(*testing.T, handler) string{
		"chi":            func(t *testing.T, h handler) string { return serve(t, frameworks.Chi(h)) },
		"Gin":            func(t *testing.T, h handler) string { return serve(t, frameworks.Gin(h)) },
		"Echo":           func(t *testing.T, h handler) string { return serve(t, frameworks.Echo(h)) },
		"Fiber":          serveFiber,
		"Lambda":         func(t *testing.T, h handler) string { return serve(t, gateway(t, h, false)) },
		"Lambda, base64": func(t *testing.T, h handler) string { return serve(t, gateway(t, h, true)) },
	} {
		t.Run(name, func(t *testing.T) {
			const secret = "the secret"
			received := make(chan *events.EnvelopeSent, 10)
			h, err := webhooks.NewHandler(secret, webhooks.Callbacks{
				EnvelopeSent: func(_ context.Context, e *events.EnvelopeSent) error {
					received <- e
					return nil
				},
				EnvelopeExpired: func(context.Context, *events.EnvelopeExpired) error { return errors.New("database down") },
			}, webhooks.WithLogger(slog.New(slog.DiscardHandler)))
			require.NoError(t, err)
			url := start(t, h) + "/webhooks/bb-sign"
			sender := &http.Client{Transport: &http.Transport{}}
			defer sender.CloseIdleConnections()
			answer := func(e events.Event, key string, opts ...bbsigntest.RequestOption) int {
				resp, err := sender.Do(bbsigntest.NewRequest(url, e, key, opts...))
				require.NoError(t, err)
				defer resp.Body.Close()
				body, err := io.ReadAll(resp.Body)
				require.NoError(t, err)
				assert.Empty(t, body)
				return resp.StatusCode
			}

			sent := bbsigntest.NewEvent(events.TypeEnvelopeSent, bbsigntest.WithSample(bbsigntest.Sample{Title: "Cesión ✍"}))
			assert.Equal(t, http.StatusUnauthorized, answer(sent, "a guess"))
			assert.Equal(t, http.StatusOK, answer(sent, "a newer secret", bbsigntest.WithOldSecret(secret)))
			assert.Equal(t, http.StatusOK, answer(sent, secret))
			assert.Equal(t, http.StatusInternalServerError, answer(bbsigntest.NewEvent(events.TypeEnvelopeExpired), secret))
			require.Len(t, received, 1)
			assert.Equal(t, sent, <-received)
		})
	}
}

func TestLambdaNamesAnotherPayloadFormat(t *testing.T) {
	h, err := webhooks.NewHandler("the secret", webhooks.Callbacks{})
	require.NoError(t, err)
	_, err = lambda.NewHandler(frameworks.Lambda(h)).Invoke(t.Context(), []byte(`{"httpMethod":"POST","body":"{}"}`))
	require.ErrorContains(t, err, "payload format 2.0")
}
