package archive

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// Each request for an envelope's evidence files adds a line to the customer's legal audit
// trail, so no request is made while one of these limits is reached.
var evidenceLimits = []struct {
	count  layout.Tally
	most   int
	within time.Duration
	text   string
}{
	{layout.Failed, 3, layout.TallyWindow, "failed three times within a day"},
	// Run retries within seconds, and must not spend the day's three on one short outage.
	{layout.Failed, 2, time.Minute, "failed twice within a minute"},
	// This also counts the requests that a kill, a deadline or a dead store cut short.
	{layout.Asked, 10, layout.TallyWindow, "was asked for ten times within a day"},
}

// fetchEvidence makes one request for the entries, if it may, and records its failure. signed
// waits for the transfers of the signed PDFs.
func (x transfers) fetchEvidence(ctx context.Context, entries []*entry, signed func() map[*entry]result) map[*entry]result {
	err := x.mayAskForEvidence(ctx, signed)
	var space scratch
	defer space.close()
	files, writers := map[Kind]*os.File{}, map[Kind]io.Writer{}
	for _, e := range entries {
		if err == nil {
			files[e.Kind], err = space.newFile()
			writers[e.Kind] = space.metered(ctx, files[e.Kind])
		}
	}
	var withdraw func() error
	if err == nil {
		withdraw, err = x.holdings.records.Note(ctx, layout.Asked, x.now)
	}
	if err != nil {
		return forEachFile(entries, func(*entry) (*File, error) { return nil, err })
	}

	got, err := x.client.DownloadEvidence(ctx, x.holdings.id, writers[KindCertificate], writers[KindAuditTrail])
	results := forEachFile(entries, func(e *entry) (*File, error) {
		arrived := map[Kind]client.Download{KindCertificate: got.Certificate, KindAuditTrail: got.AuditTrail}[e.Kind]
		if arrived.SHA256 == "" {
			return nil, evidenceRefusal(err)
		}
		// The client has checked it against the hash that came with its link.
		return x.put(ctx, e, files[e.Kind], File{Item: e.Item, Size: arrived.Size, SHA256: arrived.SHA256, ConfirmedBy: EvidenceHash})
	})
	switch { // if the store takes neither change, the request counts as one that was cut short
	case ctx.Err() != nil:
	case !got.Audited:
		_ = withdraw()
	case slices.ContainsFunc(entries, func(e *entry) bool { return results[e].err != nil }):
		_, _ = x.holdings.records.Note(ctx, layout.Failed, x.now)
	}
	return results
}

// mayAskForEvidence applies the limits. Before it allows a second request, it sees whether
// downloads work by fetching a signed PDF, which adds no line to the audit trail.
func (x transfers) mayAskForEvidence(ctx context.Context, signed func() map[*entry]result) error {
	records := x.holdings.records
	if x.insist || records.Count(layout.Asked, x.now, layout.TallyWindow) == 0 {
		return nil
	}
	for _, limit := range evidenceLimits {
		if records.Count(limit.count, x.now, limit.within) >= limit.most {
			return because{ReasonPostponed, fmt.Errorf("the evidence %s, and each request adds a line to the audit trail", limit.text)}
		}
	}
	if err := x.tryStorage(ctx, signed()); err != nil {
		return because{ReasonFailed, fmt.Errorf("not asked for again until a signed PDF can be fetched: %w", err)}
	}
	return nil
}

// tryStorage returns the failure of a signed PDF's transfer. If none was needed, it downloads
// any one to nowhere.
func (x transfers) tryStorage(ctx context.Context, signed map[*entry]result) error {
	for _, r := range signed {
		if r.err != nil && reasonFor(r.err) == ReasonFailed {
			return r.err
		}
	}
	if slices.ContainsFunc(x.holdings.signed(), needsDownload) {
		return nil
	}
	documents, err := x.client.ListEnvelopeDocuments(ctx, x.holdings.id)
	if i := slices.IndexFunc(documents, func(d client.Document) bool { return d.SignedURL != "" }); i >= 0 {
		_, err = x.client.DownloadSigned(ctx, x.holdings.id, documents[i], io.Discard)
	}
	return err
}
