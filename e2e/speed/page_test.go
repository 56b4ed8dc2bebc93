package speed_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/sample"
	"github.com/binary-bridges-co/bb-sign-go/e2e/internal/stock"
)

// canned answers every request with itself, so that only the client's work is timed.
type canned []byte

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		ContentLength: -1, Body: io.NopCloser(bytes.NewReader(c)),
	}, nil
}

func BenchmarkPageOf100(b *testing.B) {
	const url = "http://127.0.0.1"
	transport := &http.Client{Transport: canned(sample.JSON(sample.New(uint64(time.Now().UnixNano())).Page(100)))}
	ours, err := client.New(client.WithEndpoints(url, ""), client.WithHTTPClient(transport),
		client.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "token"})))
	require.NoError(b, err)
	theirs, err := stock.NewClientWithResponses(url, stock.WithHTTPClient(transport))
	require.NoError(b, err)

	short := errors.New("the page is short")
	race(b, 150,
		plain("ours", func(int) error {
			page, err := ours.ListEnvelopes(b.Context(), client.ListEnvelopesParams{})
			if err == nil && len(page.Content) != 100 {
				return short
			}
			return err
		}),
		plain("stock", func(int) error {
			reply, err := theirs.ListEnvelopesWithResponse(b.Context(), nil)
			if err == nil && len(reply.JSON200.Content) != 100 {
				return short
			}
			return err
		}))
}
