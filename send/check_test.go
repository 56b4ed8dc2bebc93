package send_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// requestOf sends c, and returns the create request that bb-sign got.
func (w *world) requestOf(key string, c send.Contract) (req client.CreateEnvelopeRequest) {
	bodies := make(chan []byte, 1)
	w.onNextCreate(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		bodies <- body
		next.ServeHTTP(rw, r)
	})
	w.send(key, c)
	require.NoError(w.t, json.Unmarshal(<-bodies, &req))
	return req
}

func TestEveryProblemIsReportedBeforeAnyRequest(t *testing.T) {
	w := newWorld(t)
	_, err := w.sender().Send(t.Context(), "", send.Contract{
		Title: " ",
		Files: []send.File{
			pdf("lease.pdf", "x"), {Name: "nil.pdf"}, {Name: "", Content: strings.NewReader("")},
			{Name: "word.pdf", Content: strings.NewReader("PK")},
			{Name: "huge.pdf", Content: strings.NewReader("%PDF-" + strings.Repeat(" ", client.MaxFileBytes))},
		},
		Signers: []send.Signer{
			{Name: "Ana", Email: "ana@example.com"}, {Name: "Pe\xf1a", Email: "ANA@example.com", Turn: -1}, {Name: "a\x1b", Email: "luis"},
		},
		Placements: []send.Placement{
			{File: "lease.pdf", Signer: "ana@example.com", Page: 1, X: 0.9, Width: 0.2, Height: 0.1},
			{File: "annex.pdf", Signer: "eva@example.com", X: math.NaN(), Width: 0.2, Height: 0.1},
		},
		Expires:     time.Now().Add(-time.Minute),
		LinkTTL:     72,
		Labels:      map[string]string{"Unit": "1", "unit": "2", "note": strings.Repeat("ñ", 201), "void": ""},
		Message:     "\xff",
		WorkspaceID: "Legal",
	})
	require.ErrorIs(t, err, client.ErrInvalidArgument)
	problems, _ := errors.AsType[send.Problems](err)
	got := map[string]string{}
	for _, p := range problems {
		got[p.Field] += p.Err.Error()
	}
	want := map[string]string{
		"key": "empty", "Title": "empty", "Files[1]": "nil", "Files[2].Name": "empty", "Files[2]": "empty", "Files[3]": "not a PDF", "Files[4]": "50 MB",
		"Signers[1].Name": "UTF-8", "Signers[1].Email": "twice", "Signers[1].Turn": "from 1", "Signers[2].Name": "control", "Signers[2].Email": "not an e-mail",
		"Placements[0]": "leaves the page", "Placements[1]": "leaves the page", "Placements[1].File": "annex.pdf", "Placements[1].Signer": "eva@",
		"Placements[1].Page": "from 1", "Placements": `"luis" has none in "lease.pdf"`, "Expires": "past", "LinkTTL": "72ns",
		`Labels["unit"]`: "twice", `Labels["note"]`: "201 characters", `Labels["void"]`: "empty", "Message": "UTF-8", "WorkspaceID": "UUID",
	}
	for field, text := range want {
		assert.Contains(t, got[field], text, field)
	}
	assert.Len(t, got, len(want), got)
	assert.Empty(t, w.srv.Calls())
	_, err = send.Contract{Title: "x"}.Preview()
	assert.EqualError(t, err, "send: the contract cannot be sent:\nFiles: there is no file\nSigners: there is no signer")
}

func TestSignersAreNumberedUnlessTheyHaveTurns(t *testing.T) {
	w := newWorld(t)
	c := lease()
	req := w.requestOf("together", c)
	assert.False(t, *req.SequentialSigning)
	assert.Equal(t, []int32{1, 2}, []int32{req.Signers[0].SignOrder, req.Signers[1].SignOrder})

	c.Sequential = true
	assert.Equal(t, events.SignerStatusPending, w.send("in order", c).Signers[1].Status)

	c.Sequential, c.Signers[0].Turn, c.Signers[1].Turn = false, 2, 1
	req = w.requestOf("by turns", c)
	assert.True(t, *req.SequentialSigning)
	assert.Equal(t, []int32{2, 1}, []int32{req.Signers[0].SignOrder, req.Signers[1].SignOrder})
}

func TestLinksLastUntilTheExpiry(t *testing.T) {
	w := newWorld(t)
	c := lease()
	assert.Zero(t, w.requestOf("no expiry", c).LinkTTLHours)
	c.Expires = time.Now().Add(240*time.Hour + 30*time.Minute)
	assert.EqualValues(t, 241, w.requestOf("expiry", c).LinkTTLHours)
	c.LinkTTL = 90 * time.Minute
	assert.EqualValues(t, 2, w.requestOf("chosen", c).LinkTTLHours)

	id := w.send("expiry", c).ID
	w.srv.Advance(240 * time.Hour)
	require.NoError(t, w.srv.SignAll(id))
}

func TestPlacementsNameAFileAndASigner(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.Files = append(c.Files, pdf("annex.pdf", "the annex"))
	c.Placements = []send.Placement{
		{File: "annex.pdf", Signer: "Luis@example.com", Page: 1, X: 0.7, Y: 0.9, Width: 0.3, Height: 0.1},
		{File: "annex.pdf", Signer: "ana@example.com", Page: 2, Width: 0.3, Height: 0.1},
	}
	req := w.requestOf("k", c)
	assert.Equal(t, []client.SignaturePlacementSpec{
		{DocumentID: req.DocumentIDs[1], SignerIndex: 1, Page: 0, X: 0.7, Y: 0.9, Width: 0.3, Height: 0.1},
		{DocumentID: req.DocumentIDs[1], SignerIndex: 0, Page: 1, Width: 0.3, Height: 0.1},
	}, req.SignaturePlacements)
}

func TestWhatComesBeforeAPDFsHeaderIsLeftToTheService(t *testing.T) {
	w := newWorld(t)
	for _, start := range []string{"\ufeff", "\r\n"} {
		c := lease()
		c.Files[0].Content = strings.NewReader(start + string(bbsigntest.PDF("the lease")))
		assert.Equal(t, events.EnvelopeStatusSent, w.send(start, c).Status)
	}
}

func TestPastedTextGivesTheCleanContract(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.Title = "\ufeffLease\r\n"
	c.Signers = []send.Signer{{Name: "'Ana\u00a0Ruiz'", Email: "mailto:ana@example.com"}, {Name: "Luis  Pen\u0303a\n", Email: " <luis@example.com>;"}}
	e := w.send("k", c)
	assert.Equal(t, []string{"Lease", "Ana Ruiz", "ana@example.com", "Luis Peña"}, []string{e.Title, e.Signers[0].Name, e.Signers[0].Email, e.Signers[1].Name})
	assert.Equal(t, e.ID, w.send("k", lease()).ID)

	c.Title = "Lease\u00a0of \r\n flat 2"
	assert.Equal(t, "Lease of flat 2", w.send("another", c).Title)
}
