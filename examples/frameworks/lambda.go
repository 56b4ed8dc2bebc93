package frameworks

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A LambdaRequest has what is needed of a request from a function URL, API Gateway's
// HTTP and REST APIs, or an Application Load Balancer.
type LambdaRequest struct {
	HTTPMethod        string
	Headers           map[string]string
	MultiValueHeaders map[string][]string
	Body              string
	IsBase64Encoded   bool
	RequestContext    struct {
		HTTP struct{ Method string }
		ELB  *struct{}
	}
}

// A LambdaResponse is an answer that all of those accept.
type LambdaResponse struct {
	StatusCode        int                 `json:"statusCode"`
	StatusDescription string              `json:"statusDescription,omitempty"`
	Headers           map[string]string   `json:"headers,omitzero"`
	MultiValueHeaders map[string][]string `json:"multiValueHeaders,omitzero"`
	IsBase64Encoded   bool                `json:"isBase64Encoded"`
}

// Lambda returns the function to give to lambda.Start.
//
// Each instance has its own memory of event ids, so callbacks see more repeats than on
// a server. Give NewHandler a WithTimeout below the function's own timeout.
func Lambda(h *webhooks.Handler) func(context.Context, LambdaRequest) (LambdaResponse, error) {
	return func(ctx context.Context, req LambdaRequest) (LambdaResponse, error) {
		switch cmp.Or(req.HTTPMethod, req.RequestContext.HTTP.Method) {
		case http.MethodPost:
		case "":
			return LambdaResponse{}, errors.New("the event is not an HTTP request: API Gateway needs a Lambda proxy integration")
		default:
			return req.answer(http.StatusMethodNotAllowed), nil
		}
		body := []byte(req.Body)
		if req.IsBase64Encoded {
			var err error
			if body, err = base64.StdEncoding.DecodeString(req.Body); err != nil {
				return LambdaResponse{}, err
			}
		}
		return req.answer(webhooks.StatusCode(h.Receive(ctx, req.signature(), body))), nil
	}
}

// signature finds the header in any letter case, since a REST API keeps the sender's.
func (req LambdaRequest) signature() string {
	header := http.Header{}
	for name, value := range req.Headers {
		header.Set(name, value)
	}
	for name, values := range req.MultiValueHeaders {
		header.Set(name, strings.Join(values, ","))
	}
	return header.Get(webhooks.SignatureHeader)
}

func (req LambdaRequest) answer(status int) LambdaResponse {
	resp := LambdaResponse{StatusCode: status}
	if req.RequestContext.ELB == nil {
		return resp
	}
	// A load balancer also wants the status in words, and headers in the form that it sent.
	resp.StatusDescription = fmt.Sprint(status, " ", http.StatusText(status))
	if req.MultiValueHeaders != nil {
		resp.MultiValueHeaders = map[string][]string{}
	} else {
		resp.Headers = map[string]string{}
	}
	return resp
}
