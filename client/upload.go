package client

import (
	"context"
	"io"
	"net/http"
)

// MaxFileBytes is the size of the largest file that bb-sign takes.
const MaxFileBytes = 50 << 20

// UploadDocument uploads a PDF for an envelope that is yet to be created; put its id
// in [CreateEnvelopeRequest.DocumentIDs] within 24 hours.
//
// It streams pdf from its current position and does not close it. Only a reader that
// can seek, such as an [os.File] or a [bytes.Reader], can be sent again in a retry,
// and after an error it is back where it began. A control character in filename
// becomes a space.
//
// bb-sign removes a spare upload, so with such a reader even a lost answer is retried.
func (c *Client) UploadDocument(ctx context.Context, filename string, pdf io.Reader) (*UploadedDocument, error) {
	return c.UploadOrgDocument(ctx, "", filename, pdf)
}

// UploadOrgDocument is [Client.UploadDocument] with an organization's id. A credential
// never needs it: bb-sign takes the organization from the token, and ignores orgID.
func (c *Client) UploadOrgDocument(ctx context.Context, orgID, filename string, pdf io.Reader) (*UploadedDocument, error) {
	r := &request{op: "UploadDocument", method: http.MethodPost, path: "/api/v1/documents", writes: true}
	if orgID != "" {
		r.checkID("orgID", orgID)
	}
	setQuery(r, "orgId", orgID)
	c.setFilePart(ctx, r, filename, pdf)
	r.harmless = r.upload != nil && r.upload.seeker != nil
	return fetch[UploadedDocument](ctx, c, r)
}

// UploadEnvelopeDocument uploads a PDF into a draft, as [Client.UploadDocument] does.
func (c *Client) UploadEnvelopeDocument(ctx context.Context, id, filename string, pdf io.Reader) (*AttachedDocument, error) {
	r := &request{op: "UploadEnvelopeDocument", method: http.MethodPost, path: "/api/v1/envelopes/{id}/documents", writes: true}
	r.pathID("id", id)
	c.setFilePart(ctx, r, filename, pdf)
	return fetch[AttachedDocument](ctx, c, r)
}

// VerifyDocumentFile says whether pdf is a signed copy that bb-sign made. It reads
// pdf as [Client.UploadDocument] does. A client may ask ten times a minute.
//
// It needs no credentials.
func (c *Client) VerifyDocumentFile(ctx context.Context, pdf io.Reader) (*FileVerification, error) {
	r := &request{op: "VerifyDocumentFile", method: http.MethodPost, path: "/api/v1/verify/file", public: true}
	c.setFile(ctx, r, &upload{source: pdf, contentType: pdfType})
	return fetch[FileVerification](ctx, c, r)
}
