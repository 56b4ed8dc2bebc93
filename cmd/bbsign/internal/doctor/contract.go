package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/drift"
)

func (v *visit) contract(ctx context.Context) Result {
	const advice = "Go by the replies check. If a proxy is in the way, let /v3/api-docs through."
	body, err := v.c.Get(ctx, "/v3/api-docs", nil)
	if err != nil {
		return notTestable("/v3/api-docs is not served: "+describe(err), advice)
	}
	defer body.Close()
	served, err := io.ReadAll(body)
	if err != nil {
		return callFailed(err)
	}
	theirs, err := drift.Parse(served)
	if err != nil {
		return notTestable("/v3/api-docs cannot be read: "+err.Error(), advice)
	}
	changes := v.ours.Compare(theirs)
	result := passed("bb-sign's is the same as ours")
	switch {
	case len(changes.Breaking) > 0:
		result = failed(fmt.Sprintf("bb-sign's differs from ours: %d breaking, listed first, and %d harmless", len(changes.Breaking), len(changes.Harmless)), report)
	case len(changes.Harmless) > 0:
		result = passed("bb-sign's differs from ours only in harmless ways")
	}
	result.Details = slices.Concat(changes.Breaking, changes.Harmless)
	return result
}

// replies first makes the reads that no other check has needed.
func (v *visit) replies(ctx context.Context) Result {
	_, err := v.c.GetEnvelopeStats(ctx, client.GetEnvelopeStatsParams{})
	errs := []error{err}
	if completed, _ := v.completed(ctx); len(completed) > 0 {
		_, envelopeErr := v.c.GetEnvelope(ctx, completed[0].ID)
		_, evidenceErr := v.c.GetEvidenceCertificate(ctx, completed[0].ID)
		errs = append(errs, envelopeErr, ignoreNotFound(evidenceErr))
	}

	count, oddities := v.wire.repliesSeen()
	if len(oddities) > 0 {
		result := failed("some have parts that this version does not know, or cannot read", report)
		result.Details = oddities
		return result
	}
	for _, err := range errs {
		if err != nil {
			return callFailed(err)
		}
	}
	if v.firstPage == nil || len(v.firstPage.Content) == 0 {
		return noEnvelope
	}
	return passed("%d were read with nothing skipped or unknown", count)
}

// ignoreNotFound allows for a viewer, to whom the evidence calls answer 404.
func ignoreNotFound(err error) error {
	if errors.Is(err, client.ErrNotFound) {
		return nil
	}
	return err
}
