package openapi_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An inspector holds requests, answers and deliveries to the contract, and notes
// what it has seen.
type inspector struct {
	t        *testing.T
	contract *openapi3.T

	mu   sync.Mutex
	seen map[string]bool // "operationId status", and event types
}

func (in *inspector) note(what string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.seen[what] = true
}

// report fails the test without ending the server's goroutine.
func (in *inspector) report(operation string, err error) {
	if err != nil {
		in.t.Errorf("%s: %v", operation, err)
	}
}

// middleware routes by the contract itself, not by the emulator's generated routes.
func (in *inspector) middleware(emulator http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", emulator) // tokens and storage are outside the contract
	mux.HandleFunc("/api/", func(_ http.ResponseWriter, r *http.Request) {
		in.t.Errorf("%s %s is not in the contract", r.Method, r.URL.Path)
	})
	for path, item := range in.contract.Paths.Map() {
		for method, op := range item.Operations() {
			route := &routers.Route{Spec: in.contract, Path: path, PathItem: item, Method: method, Operation: op}
			mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) { in.exchange(route, emulator, w, r) })
		}
	}
	return mux
}

func (in *inspector) exchange(route *routers.Route, emulator http.Handler, w http.ResponseWriter, r *http.Request) {
	id := route.Operation.OperationID
	request := &openapi3filter.RequestValidationInput{
		Request: r, Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true},
	}
	for _, parameter := range route.Operation.Parameters {
		request.PathParams[parameter.Value.Name] = r.PathValue(parameter.Value.Name)
	}
	in.report(id, openapi3filter.ValidateRequest(r.Context(), request))

	answer := httptest.NewRecorder()
	emulator.ServeHTTP(answer, r)
	response := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: answer.Code, Header: answer.Header(), Options: request.Options}
	in.report(id, openapi3filter.ValidateResponse(r.Context(), response.SetBodyBytes(answer.Body.Bytes())))
	in.note(fmt.Sprint(id, " ", answer.Code))

	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, err := answer.Body.WriteTo(w)
	in.report(id, err)
}

func (in *inspector) event(body io.Reader) {
	var event map[string]any
	if assert.NoError(in.t, json.NewDecoder(body).Decode(&event)) {
		assert.NoError(in.t, in.contract.Components.Schemas["WebhookEvent"].Value.VisitJSON(event, openapi3.EnableFormatValidation()))
		in.note(fmt.Sprint(event["type"]))
	}
}

func newInspector(t *testing.T) *inspector {
	contract := loadContract(t)
	// The contract is open to new fields, but the emulator must not invent any.
	for _, schema := range contract.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	openapi3.DefineStringFormatValidator("uuid", openapi3.NewRegexpFormatValidator(openapi3.FormatOfStringForUUIDOfRFC4122))
	openapi3filter.RegisterBodyDecoder("application/pdf", openapi3filter.FileBodyDecoder)
	return &inspector{t: t, contract: contract, seen: map[string]bool{}}
}

func TestBuiltEventsFitTheContract(t *testing.T) {
	in := newInspector(t)
	for _, eventType := range events.Types() {
		in.event(bytes.NewReader(bbsigntest.NewEvent(eventType).Metadata().Raw))
		assert.Contains(t, in.seen, string(eventType))
	}
}

func TestEmulatorTrafficFitsTheContract(t *testing.T) {
	in := newInspector(t)
	srv := bbsigntest.NewServer(bbsigntest.WithMiddleware(in.middleware), bbsigntest.WithLabelKeys("unit"))
	defer srv.Close()
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { in.event(r.Body) }))
	defer receiver.Close()
	srv.Subscribe(receiver.URL)

	tour := tour{t, srv, srv.Client(client.WithMaxRetries(0))}
	id, token := tour.send()
	tour.sign(id, token)
	tour.read(id)
	tour.misfortunes()
	tour.refusals(id)
	tour.retention(id, token)

	for _, item := range in.contract.Paths.Map() {
		for _, op := range item.Operations() {
			for status := range op.Responses.Map() {
				if strings.HasPrefix(status, "2") {
					assert.Contains(t, in.seen, op.OperationID+" "+status)
				}
			}
		}
	}
	for _, eventType := range events.Types() {
		assert.Contains(t, in.seen, string(eventType))
	}
}

// A tour takes the emulator through every operation and event.
type tour struct {
	*testing.T
	srv *bbsigntest.Server
	c   *client.Client
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t tour) send() (id, token string) {
	ctx, pdf := t.Context(), bbsigntest.PDF("Lease")
	signer := client.CreateSignerSpec{Name: "Ana Ruiz", Email: "ana@example.com"}
	draft := succeed(t.c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{Title: "Draft"}))
	succeed(t.c.AddSigner(ctx, draft.ID, client.AddSignerRequest(signer)))
	require.NoError(t, t.c.CancelEnvelope(ctx, draft.ID))

	upload := succeed(t.c.UploadDocument(ctx, "lease.pdf", bytes.NewReader(pdf)))
	envelope := succeed(t.c.CreateEnvelope(ctx, client.CreateEnvelopeRequest{
		Title: "Lease", Message: "Please sign", Labels: map[string]string{"unit": "4B"}, OTPRequired: new(true),
		ExpiresAt: new(time.Now().Add(time.Hour)), WorkspaceID: succeed(t.c.ListWorkspaces(ctx))[0].ID,
		Signers: []client.CreateSignerSpec{signer}, DocumentIDs: []string{upload.ID},
		SignaturePlacements: []client.SignaturePlacementSpec{{DocumentID: upload.ID, Width: 0.3, Height: 0.1}},
	}))
	succeed(t.c.UploadEnvelopeDocument(ctx, envelope.ID, "annex.pdf", bytes.NewReader(pdf)))
	succeed(t.c.ListEnvelopeDocuments(ctx, envelope.ID))
	return envelope.ID, succeed(t.c.SendEnvelope(ctx, envelope.ID)).SignerTokens[envelope.Signers[0].ID]
}

func (t tour) sign(id, token string) {
	ctx := t.Context()
	succeed(t.c.GetSigningAccess(ctx, token))
	require.NoError(t, t.c.RecordDocumentOpened(ctx, token))
	require.NoError(t, t.c.RecordDocumentClosed(ctx, token, client.ViewClosedRequest{DurationMs: 900}))
	challenge := succeed(t.c.RequestSigningOTP(ctx, token)).ChallengeID
	succeed(t.c.VerifySigningOTP(ctx, token, client.VerifyOTPRequest{ChallengeID: challenge, Code: succeed(t.srv.Mail(id, "ana@example.com")).Code}))

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 2))))
	succeed(t.c.SubmitSignature(ctx, token, client.SignRequest{
		SignatureImage: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes()), ChallengeID: challenge,
	}))

	var signed bytes.Buffer
	succeed(t.c.DownloadSigned(ctx, id, succeed(t.c.ListEnvelopeDocuments(ctx, id))[0], &signed))
	mail := succeed(t.srv.Mail(id, "ana@example.com"))
	for _, cut := range []int{0, 1} { // the true one, then a false one
		succeed(t.c.VerifyDocumentFile(ctx, bytes.NewReader(signed.Bytes()[cut:])))
		succeed(t.c.VerifyDocument(ctx, client.VerifyDocumentParams{ID: mail.SealID, H: mail.SealHash[cut:]}))
	}
	succeed(t.c.GetEvidenceLinks(ctx, id))
	succeed(t.c.GetAgreementCopy(ctx, bbsigntest.AgreementCopyID))
}

// read asks for all that there is to know of a completed envelope.
func (t tour) read(id string) {
	ctx := t.Context()
	succeed(t.c.GetEnvelope(ctx, id))
	succeed(t.c.ListEnvelopeDocuments(ctx, id))
	succeed(t.c.GetEvidenceCertificate(ctx, id))
	succeed(t.c.ListEnvelopes(ctx, client.ListEnvelopesParams{Size: 50, ToDate: new(t.srv.Now())}))
	succeed(t.c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{}))
}

func (t tour) misfortunes() {
	succeed(t.srv.Seed(bbsigntest.Sample{ExpiresAt: time.Now().Add(time.Hour)}))
	for _, fault := range []func(id string) error{
		t.srv.FailSealing,
		t.srv.FailCertificate,
		func(id string) error { return t.srv.DelaySignedCopies(id, time.Hour) },
		func(id string) error { return t.srv.DelayCertificate(id, 3*time.Hour) },
	} {
		id := succeed(t.srv.Seed(bbsigntest.Sample{}))
		require.NoError(t, fault(id))
		require.NoError(t, t.srv.SignAll(id))
		t.read(id)
	}
}

func (t tour) refusals(completed string) {
	ctx := t.Context()
	viewer := t.srv.Client(client.WithCredentials(t.srv.Credentials(bbsigntest.Viewer)))
	succeed(viewer.ListEnvelopeDocuments(ctx, completed))
	require.ErrorIs(t, viewer.CancelEnvelope(ctx, completed), client.ErrNotPermitted)
	require.ErrorIs(t, t.c.RecordDocumentOpened(ctx, "unknown"), client.ErrNotFound)

	t.srv.FailNext("cancelEnvelope", client.Error{
		StatusCode: 429, Code: client.ErrorCodeQuotaExceeded, RetryAfter: time.Minute, Quota: &client.QuotaViolation{Dimension: "envelopes"},
	})
	require.ErrorContains(t, t.c.CancelEnvelope(ctx, completed), "QUOTA_EXCEEDED")
	require.ErrorContains(t, t.c.CancelEnvelope(ctx, completed), "INVALID_STATE")
}

func (t tour) retention(id, token string) {
	ctx := t.Context()
	document := succeed(t.c.ListEnvelopeDocuments(ctx, id))[0].ID
	require.NoError(t, t.srv.FailRestore(id))
	for _, wait := range []time.Duration{90 * 24 * time.Hour, 4 * time.Hour, 4 * time.Hour, 366 * 24 * time.Hour} {
		succeed(t.c.RestoreEnvelopeDocument(ctx, id, document, client.DocumentRestoreRequest{Kind: events.DocumentKindOriginal}))
		succeed(t.c.RestoreSignedCopy(ctx, token))
		succeed(t.c.GetSignedCopy(ctx, token))
		t.read(id)
		t.srv.Advance(wait)
	}
	t.read(id)
}
