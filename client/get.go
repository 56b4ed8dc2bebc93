package client

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Get calls a route that the contract leaves out, such as
// /api/v1/audit/envelopes/ID/events, and returns the body of its 2xx answer. The body has
// arrived whole, and is at most 64 MiB.
//
// The path starts with a slash, is escaped as in a URL, and is taken below the API URL,
// so the token can go nowhere else. Some such routes add to the audit trail, so a lost
// answer is not retried: it gives [ErrOutcomeUnknown].
func (c *Client) Get(ctx context.Context, path string, query url.Values) (io.ReadCloser, error) {
	r := &request{op: "Get", method: http.MethodGet, path: path, query: []string{query.Encode()}, accept: "*/*", writes: true}
	r.checkPath()
	if rest, ok := strings.CutPrefix(path, "/api/v1/sign/"); ok {
		token, _, _ := strings.Cut(rest, "/")
		r.hidden = secrets{token}
	}
	var body io.ReadCloser
	err := c.call(ctx, r, func(reply []byte) error {
		body = io.NopCloser(bytes.NewReader(bytes.Clone(reply)))
		return nil
	})
	return body, err
}

// checkPath does not quote the path, which could be a link.
func (r *request) checkPath() {
	u, err := url.Parse(r.path)
	switch {
	case !strings.HasPrefix(r.path, "/"), strings.HasPrefix(r.path, "//"):
		r.refuse("the path must start with one slash, as in /api/v1/workspaces")
	case strings.ContainsAny(r.path, "?#"):
		r.refuse("the path has a query or a fragment: pass the query apart")
	case err != nil, strings.ContainsAny(r.path, ` \`):
		r.refuse("the path has a character that must be escaped, such as a space or a line break")
	case slices.Contains(strings.Split(u.Path, "/"), ".."):
		r.refuse(`the path has a ".." segment`)
	}
}
