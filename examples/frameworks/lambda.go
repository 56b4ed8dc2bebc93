package frameworks

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	aws "github.com/aws/aws-lambda-go/events"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Lambda returns the function to give to lambda.Start, for a function URL or an API
// Gateway HTTP API with payload format 2.0.
//
// Each instance has its own memory of event ids, so callbacks see more repeats than on
// a server. Give NewHandler a WithTimeout below the function's own timeout.
func Lambda(h *webhooks.Handler) func(context.Context, aws.APIGatewayV2HTTPRequest) (aws.APIGatewayV2HTTPResponse, error) {
	return func(ctx context.Context, req aws.APIGatewayV2HTTPRequest) (aws.APIGatewayV2HTTPResponse, error) {
		if req.Version != "2.0" {
			return aws.APIGatewayV2HTTPResponse{}, errors.New("the request is not in payload format 2.0: use a function URL, or set the integration's payloadFormatVersion")
		}
		if req.RequestContext.HTTP.Method != http.MethodPost {
			return aws.APIGatewayV2HTTPResponse{StatusCode: http.StatusMethodNotAllowed}, nil
		}
		body := []byte(req.Body)
		if req.IsBase64Encoded {
			var err error
			if body, err = base64.StdEncoding.DecodeString(req.Body); err != nil {
				return aws.APIGatewayV2HTTPResponse{}, err
			}
		}
		// This payload format has header names in lower case.
		err := h.Receive(ctx, req.Headers[strings.ToLower(webhooks.SignatureHeader)], body)
		return aws.APIGatewayV2HTTPResponse{StatusCode: webhooks.StatusCode(err)}, nil
	}
}
