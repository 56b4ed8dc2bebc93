package api

import (
	"bytes"
	"encoding/base64"
	"image/png"
	"net/http"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const (
	imagePrefix   = "data:image/png;base64,"
	maxImageBytes = 1 << 20
)

var signatureMethods = []wire.SignatureMethod{wire.SignatureMethodDrawn, wire.SignatureMethodTyped, wire.SignatureMethodUploadedImage}

func checkImage(dataURL string) error {
	encoded, hasPrefix := strings.CutPrefix(dataURL, imagePrefix)
	image, notBase64 := base64.StdEncoding.DecodeString(encoded)
	if len(image) > maxImageBytes {
		return wire.Refuse(http.StatusBadRequest, wire.ErrorCodeSignatureImageTooLarge, "signatureImage is over 1 MiB")
	}
	if _, notPNG := png.DecodeConfig(bytes.NewReader(image)); !hasPrefix || notBase64 != nil || notPNG != nil {
		return wire.Refuse(http.StatusBadRequest, wire.ErrorCodeSignatureImageInvalid, "signatureImage must be %q and then a PNG", imagePrefix)
	}
	return nil
}

func checkMethod(method *wire.SignatureMethod) error {
	if method != nil && !slices.Contains(signatureMethods, *method) {
		return wire.Refuse(http.StatusBadRequest, wire.ErrorCodeSignatureMethodInvalid, "signatureMethod must be one of %v", signatureMethods)
	}
	return nil
}

// checkHashes accepts no hashes at all, or the true one for every document.
func (e *envelope) checkHashes(seen []wire.DocumentHash) error {
	if len(seen) == 0 {
		return nil
	}
	for _, d := range e.documents {
		i := slices.IndexFunc(seen, func(h wire.DocumentHash) bool { return strings.EqualFold(h.DocumentID, d.id) })
		if i < 0 || !strings.EqualFold(seen[i].SHA256, d.original.SHA256()) {
			return wire.Refuse(http.StatusConflict, wire.ErrorCodeDocumentHashMismatch, "documentHashes lacks the true hash of document %s", d.id)
		}
	}
	return nil
}

// placements returns the boxes in d where p's signature goes.
func (p *signer) placements(d *document) []wire.SignerSignaturePlacement {
	boxes := []wire.SignerSignaturePlacement{}
	for _, spec := range p.envelope.placements {
		if strings.EqualFold(spec.DocumentID, d.id) && p.envelope.signers[spec.SignerIndex] == p {
			boxes = append(boxes, wire.SignerSignaturePlacement{Page: spec.Page, X: spec.X, Y: spec.Y, Width: spec.Width, Height: spec.Height})
		}
	}
	return boxes
}
