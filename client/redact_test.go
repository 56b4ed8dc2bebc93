package client_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func TestPrintingAReplyShowsNoTokenOrLink(t *testing.T) {
	const shown, secret = "shown", "hunter2"
	doc := client.Document{ID: shown, DownloadURL: secret, SignedURL: secret}
	assert.NotContains(t, fmt.Sprintf("%+v", []client.Document{doc}), secret)
	for _, reply := range []any{
		doc, &doc, client.Documents{doc},
		&client.SendResult{EnvelopeID: shown, SignerTokens: map[string]string{"a": secret}},
		&client.SignResult{EnvelopeID: shown, SignedDocumentURLs: map[string]string{"a": secret}},
		&client.EvidenceLinks{SHA256: shown, DownloadURL: secret, AuditTrailURL: secret},
		&client.SigningAccess{Documents: []client.DocumentInfo{{ID: shown, DownloadURL: secret}}},
		&client.SignedCopy{Documents: []client.SignedDocumentInfo{{ID: shown, SignedDownloadURL: secret}}},
	} {
		var out strings.Builder
		fmt.Fprintf(&out, "%[1]v %+[1]v %#[1]v %[1]s \n", reply)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "reply", reply)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "reply", reply)
		assert.NotContains(t, out.String(), secret)
		assert.Equal(t, 6, strings.Count(out.String(), shown))

		stored, err := json.Marshal(reply)
		require.NoError(t, err)
		assert.Contains(t, string(stored), secret, "the value itself is untouched")
	}
}
