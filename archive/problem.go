package archive

import (
	"errors"
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A Reason says why an envelope is not fully kept.
type Reason string

// Reasons that a prompt retry can mend. [Archive.Run] makes it, and with no Run the event fails.
const (
	// ReasonPreparing: bb-sign is still making the signed copy.
	ReasonPreparing Reason = "preparing"
	// ReasonMismatch: the file does not have the hash that bb-sign gave.
	ReasonMismatch Reason = "hash-mismatch"
	// ReasonFailed: bb-sign, the network or the store failed.
	ReasonFailed Reason = "failed"
	// ReasonCallbackFailed: the callback of [WithOnClosed] or [WithOnChange] failed, or
	// did not return in time.
	ReasonCallbackFailed Reason = "callback-failed"
)

// Reasons that take hours or a person to mend. The event is acknowledged, and Sync
// tries again.
const (
	// ReasonCertificatePending: bb-sign has not issued the certificate yet.
	ReasonCertificatePending Reason = "certificate-pending"
	// ReasonCertificateFailed: bb-sign failed to issue the certificate. Its staff can
	// reissue it until the envelope is archived, and after that the reason is final.
	ReasonCertificateFailed Reason = "certificate-failed"
	// ReasonPostponed: requests for the evidence files keep failing. Each adds a line to the
	// audit trail, so the next waits for up to a day, unless [Archive.Save] makes it.
	ReasonPostponed Reason = "postponed"
	// ReasonArchived: the file is in bb-sign's cold storage, and waits for a restore.
	ReasonArchived Reason = "archived"
	// ReasonSealFailed: bb-sign could not make the signed copy. Ask its support.
	ReasonSealFailed Reason = "seal-failed"
	// ReasonUnreadable: a field of the envelope cannot be decoded. Its files are stored if
	// it has completed, but the manifest lacks the field, and no callback is called for it.
	ReasonUnreadable Reason = "unreadable"
	// ReasonNotPermitted: the credential needs the auditor role or above.
	ReasonNotPermitted Reason = "not-permitted"
	// ReasonNotFound: the envelope does not exist, or the credential may not read it.
	ReasonNotFound Reason = "not-found"
)

// Reasons that are final. Sync reports them once, and Check every time.
const (
	// ReasonDeleted: bb-sign deleted the file before it was stored.
	ReasonDeleted Reason = "deleted"
	// ReasonCertificateUnavailable: bb-sign issues no certificate for this envelope.
	ReasonCertificateUnavailable Reason = "certificate-unavailable"
)

// Reasons that are found in the store. Sync and [Archive.Save] repair them.
const (
	// ReasonMissing: a file that was stored is gone, or a manifest was never written.
	ReasonMissing Reason = "missing"
	// ReasonAltered: a stored file has changed.
	ReasonAltered Reason = "altered"
)

// ReasonSealNotIntact is the reason of each file in [Report.Doubtful].
const ReasonSealNotIntact Reason = "seal-not-intact"

func (r Reason) retryHelps() bool {
	return r == ReasonPreparing || r == ReasonMismatch || r == ReasonFailed || r == ReasonCallbackFailed
}

// A Problem is something wrong with one envelope, or with one of its files.
type Problem struct {
	EnvelopeID string
	// File is the name in the envelope's folder, or empty for the envelope as a whole.
	File   string
	Reason Reason
	// Err is the cause, if there is more to say than Reason.
	Err error
}

func (p Problem) Error() string {
	text := "archive: envelope " + p.EnvelopeID
	if p.File != "" {
		text += fmt.Sprintf(", file %q", p.File)
	}
	text += ": " + string(p.Reason)
	if p.Err != nil {
		text += ": " + p.Err.Error()
	}
	return text
}

func (p Problem) Unwrap() error { return p.Err }

// because is an error whose reason is known where it arises.
type because struct {
	reason Reason
	error
}

func (b because) Unwrap() error { return b.error }

func reasonFor(err error) Reason {
	if known, ok := errors.AsType[because](err); ok {
		return known.reason
	}
	for _, c := range []struct {
		condition error
		reason    Reason
	}{
		{client.ErrNotReady, ReasonPreparing},
		{client.ErrHashMismatch, ReasonMismatch},
		{client.ErrArchived, ReasonArchived},
		{client.ErrDeleted, ReasonDeleted},
		{client.ErrNotPermitted, ReasonNotPermitted},
		{client.ErrNotFound, ReasonNotFound},
	} {
		if errors.Is(err, c.condition) {
			return c.reason
		}
	}
	return ReasonFailed
}

type problems []Problem

// add notes err, unless it is nil.
func (ps *problems) add(id, file string, err error) {
	if err != nil {
		*ps = append(*ps, Problem{id, file, reasonFor(err), err})
	}
}

// worthRetrying joins the problems that a retry can mend.
func (ps problems) worthRetrying() error {
	var errs []error
	for _, p := range ps {
		if p.Reason.retryHelps() {
			errs = append(errs, p)
		}
	}
	return errors.Join(errs...)
}

func (ps problems) reasons() (reasons []Reason) {
	for _, p := range ps {
		reasons = append(reasons, p.Reason)
	}
	return reasons
}
