package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

const giveRole = "To keep signed PDFs, have an administrator give the credential the auditor role or above."

// permission looks at one envelope of each workspace on the first page, since a role is
// held in a workspace.
func (v *visit) permission(ctx context.Context) Result {
	allowed, denied := map[string]bool{}, map[string]bool{}
	for _, e := range v.firstPage.Content {
		if e.DocumentCount == 0 || allowed[e.WorkspaceID] || denied[e.WorkspaceID] {
			continue
		}
		docs, err := v.c.ListEnvelopeDocuments(ctx, e.ID)
		switch {
		case err != nil:
			return callFailed(err)
		case len(docs) == 0:
		case docs[0].DownloadURL != "":
			allowed[e.WorkspaceID] = true
		case docs[0].Original.Availability == client.AvailabilityAvailable:
			denied[e.WorkspaceID] = true
		}
	}
	switch tried := len(allowed) + len(denied); {
	case tried == 0:
		return notTestable("none of the newest envelopes has a file", "Run it again once one has.")
	case len(denied) > 0:
		return failed(fmt.Sprintf("the credential may not download in %d of the workspaces, of %d tried", len(denied), tried), giveRole)
	}
	return passed("the credential may download in each workspace, of %d tried", len(allowed))
}

// completed returns the newest few.
func (v *visit) completed(ctx context.Context) ([]client.Envelope, error) {
	page, err := v.page(ctx, client.ListEnvelopesParams{Status: events.EnvelopeStatusCompleted})
	if err != nil {
		return nil, err
	}
	return page.Content[:min(len(page.Content), 5)], nil
}

func (v *visit) download(ctx context.Context) Result {
	completed, err := v.completed(ctx)
	if err != nil {
		return callFailed(err)
	}
	for _, e := range completed {
		docs, err := v.c.ListEnvelopeDocuments(ctx, e.ID)
		if err != nil {
			return callFailed(err)
		}
		if len(docs) == 0 || docs[0].SignedURL == "" {
			continue
		}
		v.fetchSigned = func(ctx context.Context, w io.Writer) error {
			_, err := v.c.DownloadSigned(ctx, e.ID, docs[0], w)
			return err
		}
		var pdf bytes.Buffer // in memory, so that no contract is left on a disk
		if err := v.fetchSigned(ctx, &pdf); err != nil {
			return failed("a signed PDF did not arrive: "+describeDownload(err), "Check the network, and any proxy, between this machine and bb-sign's file storage.")
		}
		v.signedPDF = pdf.Bytes()
		return passed("a signed PDF arrived whole")
	}
	if len(completed) > 0 {
		return notTestable("none of the newest completed envelopes has a link to a signed PDF", "Run it again once one has, and the permission check passes.")
	}
	return notTestable("no envelope is completed", "Run it again once one is.")
}

func (v *visit) resume(ctx context.Context) Result {
	v.wire.cutNextDownload()
	if err := v.fetchSigned(ctx, io.Discard); err != nil {
		return failed("a download that was cut did not go on: "+describeDownload(err), "Check any proxy on the way: it must pass the Range header.")
	}
	if v.wire.answerToRange() != http.StatusPartialContent {
		return failed("file storage ignores Range, so a download that is cut starts again", "Check any proxy on the way. Downloads still work.")
	}
	return passed("a download that was cut went on with Range")
}

func (v *visit) seal(context.Context) Result {
	found, err := seal.Inspect(bytes.NewReader(v.signedPDF), int64(len(v.signedPDF)))
	if err == nil {
		if found.Certificate.Subject.CommonName == "Binary Bridges SAS" {
			return passed("it is intact, and names bb-sign's test certificate, which PDF readers show as untrusted")
		}
		return passed("it is intact")
	}
	finding := "it is broken, or of a kind that this version cannot read"
	switch {
	case errors.Is(err, seal.ErrNone):
		finding = "the signed PDF has none"
	case errors.Is(err, seal.ErrChangedAfter):
		finding = "the signed PDF has bytes after it"
	}
	return failed(finding, "Signed PDFs are still kept. Report this output, with what 'bbsign verify-pdf' says of one, less any name.")
}
