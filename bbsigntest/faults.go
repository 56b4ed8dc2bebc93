package bbsigntest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// FailNext has the next request for an operation answered with the given error, and
// not carried out. An error with no Code has no body. Call it again to fail the
// request after that. Operations are named as in [Server.Calls]; it panics on
// another name, or on a status that is no error.
//
// The other faults of requests are [Server.LoseNextReply], [Server.DelayNextRequest],
// [Server.DelayNextHash], [Server.DropUnknownLabels], [Server.ExpireTokens],
// [Server.ExpireLinks], [Server.CutNextDownload], [Server.CorruptNextDownload] and
// [Server.Credentials]. Those of an envelope are [Server.DelaySignedCopies],
// [Server.ForgetSignedCopies], [Server.DelayCertificate], [Server.FailCertificate],
// [Server.OmitCertificate], [Server.FailSealing] and [Server.FailRestore]. Those of
// deliveries are [WithDuplicates] and [WithReordering].
func (s *Server) FailNext(operation string, with client.Error) {
	if with.StatusCode < 400 || with.StatusCode > 599 {
		panic(fmt.Errorf("bbsigntest: FailNext: StatusCode is %d, and must be 4xx or 5xx", with.StatusCode))
	}
	refusal := &wire.Refusal{
		Status: with.StatusCode, Code: wire.ErrorCode(with.Code), Message: cmp.Or(with.Message, "the test asked for this failure"),
		RetryAfter: with.RetryAfter, Quota: (*wire.QuotaViolation)(with.Quota),
	}
	check(named(s.tap.Inject(operation, api.Refuse(refusal, s.Now))))
}

// LoseNextReply has the next request for an operation take effect, and then cuts
// the connection with no answer. It names operations and queues as [Server.FailNext] does.
func (s *Server) LoseNextReply(operation string) { s.DelayNextRequest(operation, 0) }

// DelayNextRequest cuts the connection of the next request for an operation with no
// answer, and has the request take effect d later by [Server.Now]. It names operations
// and queues as [Server.FailNext] does.
func (s *Server) DelayNextRequest(operation string, d time.Duration) {
	check(named(s.tap.Inject(operation, api.LoseReply(d))))
}

// DelayNextHash leaves the next upload without a hash until bb-sign's hourly job has
// run. Meanwhile, sending its envelope gets DOCUMENT_HASH_MISSING.
func (s *Server) DelayNextHash() { s.state().service.DelayNextHash() }

// DropUnknownLabels has envelopes from now on created without any label whose key
// does not exist, instead of being refused. bb-sign does not say which it does.
func (s *Server) DropUnknownLabels() { s.state().service.DropUnknownLabels() }

// ExpireTokens has every bearer token issued so far answered with 401.
func (s *Server) ExpireTokens() { s.issuer.ExpireTokens() }

// ExpireLinks has every download link made so far answered with 403.
func (s *Server) ExpireLinks() { s.state().bucket.ExpireLinks() }

// CutNextDownload drops the connection halfway through the next download.
func (s *Server) CutNextDownload() { s.state().bucket.Inject(storage.Cut) }

// CorruptNextDownload changes one byte of the next download, a different one each time.
func (s *Server) CorruptNextDownload() {
	bucket := s.state().bucket
	bucket.Inject(bucket.Corrupt())
}

// DelaySignedCopies has an open envelope's signed copies appear only d after its
// completion. Until then events say PREPARING, and there are no links to them.
func (s *Server) DelaySignedCopies(envelopeID string, d time.Duration) error {
	return s.spoil(envelopeID, func(m *api.Mishaps) { m.CopiesDelay = d })
}

// ForgetSignedCopies has verify-by-file find no match for an envelope's signed copies,
// as it may for files that were signed before 2026-10-16.
func (s *Server) ForgetSignedCopies(envelopeID string) error {
	return named(s.state().service.Spoil(envelopeID, func(m *api.Mishaps) { m.CopiesForgotten = true }))
}

// DelayCertificate keeps an open envelope's evidence certificate PENDING for d after
// its completion. The envelope.completed event waits for it for up to two hours;
// after that, the certificate comes with envelope.evidence_issued.
func (s *Server) DelayCertificate(envelopeID string, d time.Duration) error {
	return s.spoil(envelopeID, func(m *api.Mishaps) { m.CertificateDelay = d })
}

// FailCertificate has an open envelope's evidence certificate end as FAILED.
// With [Server.DelayCertificate] it fails late. For a certificate that has failed
// already, it has the next [Server.ReissueCertificate] fail too.
func (s *Server) FailCertificate(envelopeID string) error {
	return named(s.state().service.FailCertificate(envelopeID))
}

// ReissueCertificate does what bb-sign's staff can do about a FAILED certificate, and
// raises envelope.evidence_issued. That is possible three times, within 30 days of the
// failure, and until the envelope is archived.
func (s *Server) ReissueCertificate(envelopeID string) error {
	return named(s.state().service.ReissueCertificate(envelopeID))
}

// OmitCertificate has an open envelope's evidence certificate end as UNAVAILABLE, like
// that of an envelope which completed before certificates existed.
func (s *Server) OmitCertificate(envelopeID string) error {
	return s.spoil(envelopeID, func(m *api.Mishaps) { m.CertificateOmitted = true })
}

// FailSealing has an open envelope complete with a StampFailure. It never gets signed
// copies, and its certificate is FAILED.
func (s *Server) FailSealing(envelopeID string) error {
	return s.spoil(envelopeID, func(m *api.Mishaps) { m.SealingFails = true })
}

// FailRestore has the next restore of one of an envelope's files end as FAILED.
func (s *Server) FailRestore(envelopeID string) error {
	return named(s.state().service.Spoil(envelopeID, func(m *api.Mishaps) { m.RestoreFails = true }))
}

func (s *Server) spoil(envelopeID string, plan func(*api.Mishaps)) error {
	return named(s.state().service.SpoilCompletion(envelopeID, plan))
}
