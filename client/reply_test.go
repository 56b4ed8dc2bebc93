package client_test

import (
	"encoding/json"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

func editedReply(t *testing.T, name, old, replacement string) string {
	t.Helper()
	reply := replyFixture(t, name)
	require.Contains(t, reply, old)
	return strings.Replace(reply, old, replacement, 1)
}

func pageWith(envelopes ...string) string {
	return `{"page":0,"size":20,"totalElements":3,"totalPages":1,"totalCapped":false,"content":[` + strings.Join(envelopes, ",") + `]}`
}

func TestAnUnreadableEnvelopeSparesItsPage(t *testing.T) {
	good, bad := replyFixture(t, "EnvelopeResponse"), editedReply(t, "EnvelopeResponse", `"labels": {`, `"labels": {"private": 4,`)
	f := newTCPFake(t, answer(http.StatusOK, pageWith(good, bad, "7", good)))
	page, err := f.ListEnvelopes(t.Context(), client.ListEnvelopesParams{})

	require.Len(t, page.Content, 2)
	require.Len(t, page.Unreadable, 2)
	assert.Equal(t, page.Content[0].ID, page.Unreadable[0].ID)
	require.ErrorIs(t, err, page.Unreadable[0])
	require.ErrorIs(t, err, page.Unreadable[1])
	require.ErrorContains(t, err, `field "labels" has a value that is not a string`)
	assert.NotContains(t, err.Error(), "private")
}

func TestABrokenOptionalFieldOfAReplyIsLoggedAndLeftOut(t *testing.T) {
	reply := editedReply(t, "DocumentWithUrlsResponse", `"signedUrl":`, `"signedUrl": ["https://private"], "x":`)
	f := newTCPFake(t, answer(http.StatusOK, "["+reply+"]"))
	documents, err := f.ListEnvelopeDocuments(t.Context(), someID)
	require.NoError(t, err)
	assert.Empty(t, documents[0].SignedURL)
	assert.NotEmpty(t, documents[0].DownloadURL)
	assert.Contains(t, f.log.String(), "skipped=[0.signedUrl]")
	assert.NotContains(t, f.log.String(), "private")
}

func TestAnIncompleteOptionalObjectOfAReplyIsKept(t *testing.T) {
	reply := strings.TrimSuffix(strings.TrimSpace(editedReply(t, "EnvelopeResponse", `"stampFailure"`, `"x"`)), "}") + `,"stampFailure":{"attempts":3}}`
	f := newTCPFake(t, answer(http.StatusOK, reply))
	envelope, err := f.GetEnvelope(t.Context(), someID)
	require.NoError(t, err)
	assert.Equal(t, &client.EnvelopeStampFailure{Attempts: 3}, envelope.StampFailure)
	assert.Contains(t, f.log.String(), "skipped=[stampFailure]")
}

func TestAMissingRequiredFieldOfAReplyIsNamed(t *testing.T) {
	f := newTCPFake(t, answer(http.StatusOK, editedReply(t, "EnvelopeResponse", `"signOrder"`, `"turn"`)))
	_, err := f.GetEnvelope(t.Context(), someID)
	require.ErrorContains(t, err, `field "signers.0.signOrder" is missing`)
}

func TestAKeptValueDoesNotKeepItsReplyAlive(t *testing.T) {
	reply := pageWith(strings.Repeat(replyFixture(t, "EnvelopeResponse")+",", 500) + replyFixture(t, "EnvelopeResponse"))
	f := newTCPFake(t, answer(http.StatusOK, reply))
	live := func() int64 {
		runtime.GC()
		runtime.GC() // the second empties pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var ids []string
	before := live()
	for range 40 {
		page, err := f.ListEnvelopes(t.Context(), client.ListEnvelopesParams{})
		require.NoError(t, err)
		ids = append(ids, page.Content[0].ID)
	}
	assert.Less(t, live()-before, int64(2*len(reply)))
	assert.Len(t, ids, 40)
}

func FuzzAPageAgreesWithEncodingJSON(f *testing.F) {
	var reply atomic.Value
	server := newTCPFake(f, func(w http.ResponseWriter, r *http.Request) { answer(http.StatusOK, reply.Load().(string))(w, r) })
	f.Add(pageWith(`{"id":"a","orgId":"b","title":"\ud83d","status":"SENT","signers":null,"documentCount":1,"sequentialSigning":true,` +
		`"otpRequired":false,"labels":{"\u00f1":"1","b":null},"createdAt":"2026-11-03T09:15:00.5-05:00","archived":false,` +
		`"retention":{"deletesAt":"2027-11-04T00:00:00Z","archivesAt":null}}`))
	f.Fuzz(func(t *testing.T, body string) {
		reply.Store(body)
		server.log.Reset()
		got, err := server.ListEnvelopes(t.Context(), client.ListEnvelopesParams{})
		if !json.Valid([]byte(body)) {
			require.ErrorContains(t, err, "not valid JSON")
		}
		var want client.EnvelopePage
		if err == nil && json.Unmarshal([]byte(body), &want) == nil && !strings.Contains(server.log.String(), "skipped") {
			require.Equal(t, want, *got)
		}
	})
}
