package send

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// startOver is the way out for a draft that cannot be sent, since bb-sign edits none.
const startOver = "cancel it, and send the contract under a new key"

// checkReuse refuses a contract that is not the one of the key's envelope.
func checkReuse(r record, o *order) error {
	if o == nil {
		return nil
	}
	if parts := r.Contract.differences(o.fingerprint); parts != nil {
		return &EnvelopeError{r.Envelope, fmt.Errorf("%w, with %s", ErrKeyReused, strings.Join(parts, " and "))}
	}
	return nil
}

// checkDraft keeps an earlier call's draft from going out without a safeguard that is asked
// for now. Another expiry is no difference, since callers often count it from the present.
func (o *order) checkDraft(r record, e *client.Envelope) error {
	var lacks []string
	if o.request.OTPRequired != nil && *o.request.OTPRequired && !e.OTPRequired {
		lacks = append(lacks, "no one-time code")
	}
	if *o.request.SequentialSigning && !e.SequentialSigning && len(e.Signers) > 1 {
		lacks = append(lacks, "no order of signing")
	}
	if o.request.ExpiresAt != nil && e.ExpiresAt == nil {
		lacks = append(lacks, "no expiry")
	}
	usual, lastUntilExpiry := wholeHours(DefaultLinkTTL), r.LinkHours == 0 && e.ExpiresAt != nil
	if cmp.Or(o.withLinkTTL().LinkTTLHours, usual) > cmp.Or(r.LinkHours, usual) && !lastUntilExpiry {
		lacks = append(lacks, "links that end sooner")
	}
	if id := o.request.WorkspaceID; id != "" && e.WorkspaceID != "" && !strings.EqualFold(id, e.WorkspaceID) {
		lacks = append(lacks, "another workspace")
	}
	if e.Status != events.EnvelopeStatusDraft || lacks == nil {
		return nil
	}
	return fmt.Errorf("%w, a draft with %s: %s", ErrKeyReused, strings.Join(lacks, " and "), startOver)
}
