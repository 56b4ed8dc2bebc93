package client_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestTraceFollowsCallsAndTheirRetries(t *testing.T) {
	type parent struct{}
	var lines []string
	trace := client.Trace{
		Call: func(ctx context.Context, operation string) (context.Context, func(int, error)) {
			return context.WithValue(ctx, parent{}, operation), func(status int, err error) {
				lines = append(lines, fmt.Sprint(operation, " in ", ctx.Value(parent{}), ": ", status, " ", err == nil))
			}
		},
		Retry: func(ctx context.Context, operation string) {
			assert.Equal(t, operation, ctx.Value(parent{}))
			lines = append(lines, "retry "+operation)
		},
	}
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, inTurn(answer(502, ""), success, cut, answer(403, ""), cutAfter(100, serveFile(signedPDF)), serveFile(signedPDF)))
		f.connect(t, []client.Option{client.WithTrace(trace)})
		require.NoError(t, f.read(t.Context()))
		require.Error(t, f.write(t.Context()))
		require.Error(t, f.write(t.Context()))
		_, err := f.DownloadSigned(t.Context(), someID, f.document("/file"), io.Discard)
		require.NoError(t, err)
	})
	assert.Equal(t, []string{
		"Token in GetEnvelope: 200 true", "retry GetEnvelope", "GetEnvelope in <nil>: 200 true",
		"CreateEnvelope in <nil>: 0 false", "CreateEnvelope in <nil>: 403 false",
		"retry DownloadSigned", "DownloadSigned in <nil>: 206 true",
	}, lines)
}
