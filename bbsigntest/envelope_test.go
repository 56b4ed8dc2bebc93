package bbsigntest_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestCreateRefusesBadInputAndKeepsTheUpload(t *testing.T) {
	f := start(t)
	doc := f.upload()
	type draft = client.CreateEnvelopeRequest
	for want, spoil := range map[string]func(*draft){
		"title":             func(d *draft) { d.Title = " " },
		"e-mail address":    func(d *draft) { d.Signers[0].Email = "Ana <ana@example.com>" },
		"name":              func(d *draft) { d.Signers[0].Name = "" },
		"signOrder":         func(d *draft) { d.Signers[0].SignOrder = -1 },
		"linkTtlHours":      func(d *draft) { d.LinkTTLHours = -1 },
		"expiresAt":         func(d *draft) { d.ExpiresAt = new(f.Now()) },
		"twice":             func(d *draft) { d.DocumentIDs = []string{doc, doc} },
		"among documentIds": func(d *draft) { d.SignaturePlacements[0].DocumentID = absentID },
		"signerIndex":       func(d *draft) { d.SignaturePlacements[1].SignerIndex = 2 },
		"within a page":     func(d *draft) { d.SignaturePlacements[0].X = 0.8 },
		"every signer":      func(d *draft) { d.SignaturePlacements[1].SignerIndex = 0 },
	} {
		req := placed(doc)
		spoil(&req)
		refusal := f.refused(errOf(f.c.CreateEnvelope(f.ctx, req)), 400, client.ErrorCodeValidationFailed)
		assert.Contains(t, refusal.Message, want)
	}
	f.refused(errOf(f.c.CreateEnvelope(f.ctx, draft{Title: "Lease", WorkspaceID: absentID})), 404, client.ErrorCodeWorkspaceNotFound)
	assert.Empty(t, f.list(client.ListEnvelopesParams{}))

	id := ok(f.c.CreateEnvelope(f.ctx, placed(doc))).ID
	f.refused(errOf(f.c.AddSigner(f.ctx, id, client.AddSignerRequest(twoSigners[0]))), 409, "INVALID_STATE")
	f.refused(errOf(f.c.CreateEnvelope(f.ctx, placed(doc))), 404, client.ErrorCodeNotFound)
}

// placed returns a draft in which each of two signers has a box in the document.
func placed(documentID string) client.CreateEnvelopeRequest {
	return client.CreateEnvelopeRequest{
		Title: "Lease", Signers: slices.Clone(twoSigners), DocumentIDs: []string{documentID},
		SignaturePlacements: []client.SignaturePlacementSpec{
			{DocumentID: documentID, SignerIndex: 0, X: 0.1, Y: 0.9, Width: 0.3, Height: 0.1},
			{DocumentID: documentID, SignerIndex: 1, X: 0.7, Y: 0.9, Width: 0.3, Height: 0.1},
		},
	}
}

func TestSendingNeedsASignerAndADocumentAndFreezesBoth(t *testing.T) {
	f := start(t)
	id := ok(f.c.CreateEnvelope(f.ctx, client.CreateEnvelopeRequest{Title: "Lease"})).ID
	addSigner := func() error { return errOf(f.c.AddSigner(f.ctx, id, client.AddSignerRequest(twoSigners[0]))) }
	attach := func() error {
		return errOf(f.c.UploadEnvelopeDocument(f.ctx, id, "lease.pdf", bytes.NewReader(bbsigntest.PDF("Lease"))))
	}

	for _, add := range []func() error{addSigner, attach} {
		f.refused(errOf(f.c.SendEnvelope(f.ctx, id)), 422, "BUSINESS_RULE_VIOLATION")
		require.NoError(t, add())
	}
	require.ErrorContains(t, f.SignAll(id), "is DRAFT")
	tokens := ok(f.c.SendEnvelope(f.ctx, id)).SignerTokens
	assert.Equal(t, map[string]string{f.envelope(id).Signers[0].ID: f.token(id, ana)}, tokens)

	for _, err := range []error{addSigner(), attach(), errOf(f.c.SendEnvelope(f.ctx, id))} {
		f.refused(err, 409, "INVALID_STATE")
	}
}

func TestTheOrganizationComesFromTheToken(t *testing.T) {
	f := start(t)
	created := ok(f.c.CreateEnvelope(f.ctx, client.CreateEnvelopeRequest{Title: "Lease", OrgID: absentID}))
	assert.Equal(t, f.envelope(f.sent()).OrgID, created.OrgID)
}

func TestLabelKeysMustExist(t *testing.T) {
	type labels = map[string]string
	f := start(t, bbsigntest.WithLabelKeys(" CRM ", strings.Repeat("ñ", 50)))
	create := func(l labels) (*client.Envelope, error) {
		return f.c.CreateEnvelope(f.ctx, client.CreateEnvelopeRequest{Title: "Lease", Labels: l})
	}
	for want, l := range map[string]labels{
		`"unit" does not exist`: {"unit": "4B"},
		"1 to 200":              {"crm": ""},
		"200 characters":        {"crm": strings.Repeat("x", 201)},
		"twice":                 {"crm": "7", "Crm": "8"},
	} {
		assert.Contains(t, f.refused(errOf(create(l)), 400, client.ErrorCodeValidationFailed).Message, want)
	}
	longest := strings.Repeat("ñ", 200)
	assert.Equal(t, labels{"crm": longest}, ok(create(labels{"Crm": longest})).Labels)

	ok(f.Seed(bbsigntest.Sample{Labels: labels{"Unit": "1A"}}))
	assert.Equal(t, []string{ok(create(labels{"unit": "4B"})).ID}, f.list(client.ListEnvelopesParams{Labels: "UNIT:4B"}))

	f.DropUnknownLabels()
	assert.Equal(t, labels{"crm": "7"}, ok(create(labels{"crm": "7", "record": "9"})).Labels)
}

func TestCancelling(t *testing.T) {
	f := start(t)
	e := f.listen(200, bbsigntest.WithTypes(events.TypeEnvelopeCancelled))
	for _, id := range []string{f.sent(), ok(f.Seed(bbsigntest.Sample{Draft: true}))} {
		require.NoError(t, f.c.CancelEnvelope(f.ctx, id))
		assert.Equal(t, events.EnvelopeStatusCancelled, f.envelope(id).Status)
		f.refused(f.c.CancelEnvelope(f.ctx, id), 409, "INVALID_STATE")
		require.ErrorContains(t, f.Sign(id, ana), "is CANCELLED")
	}
	f.refused(f.c.CancelEnvelope(f.ctx, f.completed()), 409, "INVALID_STATE")
	f.refused(f.c.CancelEnvelope(f.ctx, absentID), 404, client.ErrorCodeNotFound)
	assert.Len(t, e.bodies, 2)
}

func TestATestCanSendCancelAndExpireWithNoRequest(t *testing.T) {
	f := start(t)
	e := f.listen(200)
	id, other := ok(f.Seed(bbsigntest.Sample{Draft: true})), f.sent()
	require.ErrorContains(t, f.Expire(id), "is DRAFT")
	require.NoError(t, f.Send(id))
	require.NoError(t, f.Expire(id))
	require.NoError(t, f.Cancel(other))
	f.Settle()
	assert.Equal(t, []events.Type{"envelope.sent", "envelope.sent", "envelope.expired", "envelope.cancelled"}, e.types())

	expired := ok(f.Envelope(id))
	assert.Empty(t, f.Calls())
	assert.NotNil(t, expired.ExpiresAt)
	assert.Equal(t, f.envelope(id), expired)
	require.ErrorContains(t, errOf(f.Envelope(absentID)), "does not exist")
}

func TestSearchFindsWhatPeopleType(t *testing.T) {
	f := start(t)
	id, other := ok(f.Seed(bbsigntest.Sample{Title: "Cesión\u00a0de Peña"})), f.completed()
	for _, text := range []string{"pena", " PEÑA ", "Pen\u0303a", "cesion de", strings.ToUpper(id), id[:13]} {
		assert.Equal(t, []string{id}, f.Search(text), text)
	}
	f.Advance(31 * day)
	assert.Equal(t, []string{other, id}, f.Search(""))
}

func TestExpiryComesWithTheNextSweep(t *testing.T) {
	f := start(t)
	e := f.listen(200, bbsigntest.WithTypes(events.TypeEnvelopeExpired))
	sample := bbsigntest.Sample{ExpiresAt: f.Now().Add(time.Hour)}
	id := ok(f.Seed(sample))
	f.signed(ok(f.Seed(sample)))

	f.Advance(time.Hour)
	assert.Equal(t, events.EnvelopeStatusSent, f.envelope(id).Status)
	require.ErrorContains(t, f.SignAll(id), "past its expiresAt")

	f.Advance(5 * time.Minute)
	expired := received[*events.EnvelopeExpired](e)
	require.Len(t, expired, 1)
	assert.Equal(t, id, expired[0].Envelope.ID)
	assert.Equal(t, events.EnvelopeStatusExpired, f.envelope(id).Status)
}

func TestClosedEnvelopesLeaveTheList30DaysAfterCreation(t *testing.T) {
	f := start(t)
	closed, open := f.sent(), f.sent()
	f.Advance(29 * day)
	f.signed(closed)
	assert.Len(t, f.list(client.ListEnvelopesParams{}), 2)

	f.Advance(2 * day)
	assert.Equal(t, []string{open}, f.list(client.ListEnvelopesParams{}))
	assert.True(t, f.envelope(closed).Archived)
	f.refused(f.c.CancelEnvelope(f.ctx, closed), 404, client.ErrorCodeNotFound)

	f.signed(open)
	assert.False(t, f.envelope(open).Archived)
	f.Advance(day)
	assert.Empty(t, f.list(client.ListEnvelopesParams{}))
}

func TestSeedRefusesWhatTheAPIWould(t *testing.T) {
	f := start(t)
	for want, sample := range map[string]bbsigntest.Sample{
		"1 to 50":        {Labels: map[string]string{strings.Repeat("k", 51): "v"}},
		"not a UUID":     {ID: "7"},
		"exists already": {ID: f.sent()},
		"not a PDF":      {Files: []bbsigntest.File{{Name: "a.pdf", Content: []byte("text")}}},
		"e-mail address": {Signers: []client.CreateSignerSpec{{Name: "Ana"}}},
	} {
		require.ErrorContains(t, errOf(f.Seed(sample)), want)
	}
}
