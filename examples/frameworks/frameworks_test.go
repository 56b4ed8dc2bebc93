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

// A trigger is what AWS hands a function for a request with this body.
type trigger func(r *http.Request, body string) ([]byte, error)

func functionURL(r *http.Request, body string) ([]byte, error) {
	req := aws.APIGatewayV2HTTPRequest{Version: "2.0", Headers: joined(r.Header, strings.ToLower), Body: body}
	req.RequestContext.HTTP.Method = r.Method
	return json.Marshal(req)
}

func restAPI(r *http.Request, body string) ([]byte, error) {
	return json.Marshal(aws.APIGatewayProxyRequest{
		HTTPMethod: r.Method, Headers: joined(r.Header, strings.ToUpper), MultiValueHeaders: r.Header, Body: body,
	})
}

func loadBalancer(multiValue bool) trigger {
	return func(r *http.Request, body string) ([]byte, error) {
		req := aws.ALBTargetGroupRequest{HTTPMethod: r.Method, Body: base64.StdEncoding.EncodeToString([]byte(body)), IsBase64Encoded: true}
		req.RequestContext.ELB.TargetGroupArn = "arn"
		if multiValue {
			req.MultiValueHeaders = r.Header
		} else {
			req.Headers = joined(r.Header, strings.ToLower)
		}
		return json.Marshal(req)
	}
}

func joined(header http.Header, spell func(string) string) map[string]string {
	headers := map[string]string{}
	for name, values := range header {
		headers[spell(name)] = strings.Join(values, ",")
	}
	return headers
}

// behind invokes the function for each request, as Lambda does.
func behind(trigger trigger) func(*testing.T, *webhooks.Handler) string {
	return func(t *testing.T, h *webhooks.Handler) string {
		function := lambda.NewHandler(frameworks.Lambda(h))
		return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			payload, _ := trigger(r, string(body))
			result, err := function.Invoke(r.Context(), payload)
			var resp aws.ALBTargetGroupResponse
			if assert.NoError(t, errors.Join(err, json.Unmarshal(result, &resp))) {
				assert.Equal(t, strings.Contains(string(payload), "targetGroupArn"), resp.StatusDescription != "")
				w.WriteHeader(resp.StatusCode)
			}
		}))
	}
}

func TestEachReceiver(t *testing.T) {
	gin.SetMode(gin.TestMode)
	type handler = *webhooks.Handler
	for name, start := range map[string]func(*testing.T, handler) string{
		"chi":                                  func(t *testing.T, h handler) string { return serve(t, frameworks.Chi(h)) },
		"Gin":                                  func(t *testing.T, h handler) string { return serve(t, frameworks.Gin(h)) },
		"Echo":                                 func(t *testing.T, h handler) string { return serve(t, frameworks.Echo(h)) },
		"Fiber":                                serveFiber,
		"Lambda, function URL":                 behind(functionURL),
		"Lambda, REST API":                     behind(restAPI),
		"Lambda, ALB":                          behind(loadBalancer(false)),
		"Lambda, ALB with multi-value headers": behind(loadBalancer(true)),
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

func TestLambdaNamesAnEventThatIsNoRequest(t *testing.T) {
	h, err := webhooks.NewHandler("the secret", webhooks.Callbacks{})
	require.NoError(t, err)
	_, err = lambda.NewHandler(frameworks.Lambda(h)).Invoke(t.Context(), []byte(`{"id":"evt_1","type":"envelope.sent"}`))
	require.ErrorContains(t, err, "proxy integration")
}
