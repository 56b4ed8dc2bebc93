package seal

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/smallstep/pkcs7"
)

// bb-sign embeds at most ten certificates, which take about 20 KB.
const (
	maxCertificates = 32
	maxSignature    = 64 << 10
)

// check verifies a detached CMS signature against the bytes that it covers.
func check(value []byte, signed signedBytes) (*Seal, error) {
	size, ok := berSize(value, maxDepth)
	if !ok || len(bytes.TrimRight(value, "\x00")) > size {
		return nil, unreadable("its value is not one signature padded with zeros")
	}
	if size > maxSignature {
		return nil, unreadable("its signature has %d bytes, and the limit is %d", size, maxSignature)
	}
	cms, err := pkcs7.Parse(value[:size])
	if err != nil {
		return nil, unreadable("%w", err)
	}
	s := &Seal{Certificate: cms.GetOnlySigner(), embedded: cms.Certificates}
	switch {
	case s.Certificate == nil || len(s.embedded) > maxCertificates:
		return nil, unreadable("it must have one signer, with that signer's certificate among at most %d", maxCertificates)
	case len(cms.Content) > 0 || len(cms.Signers[0].AuthenticatedAttributes) == 0:
		// pkcs7 would check such a signature against its own content, and never read the file.
		return nil, unreadable("it is not a detached signature with signed attributes")
	case slices.ContainsFunc(s.embedded, s.damaged):
		return nil, broken("a certificate in it is damaged")
	}
	_ = cms.UnmarshalSignedAttribute(pkcs7.OIDAttributeSigningTime, &s.SealedAt) // a seal need not have a time

	// pkcs7 would refuse a certificate that was out of date. That is a matter of trust,
	// which Verify judges, so it gets a copy that is valid at the time of sealing.
	current := *s.Certificate
	current.NotBefore, current.NotAfter = s.SealedAt, s.SealedAt.Add(time.Second)
	var readErr error
	cms.Certificates, cms.Hasher = []*x509.Certificate{&current}, hasher(func(h crypto.Hash) (sum []byte, _ error) {
		if h == crypto.SHA1 {
			return nil, errors.New("it uses SHA-1, which can be forged")
		}
		sum, readErr = signed.sum(h)
		return sum, readErr
	})
	err = cms.Verify()
	switch _, differs := errors.AsType[*pkcs7.MessageDigestMismatchError](err); {
	case readErr != nil:
		return nil, readErr
	case differs:
		return nil, broken("the file differs from what was sealed")
	case errors.Is(err, rsa.ErrVerification):
		return nil, broken("it was not made with the key of its certificate")
	case err != nil:
		return nil, unreadable("%w", err)
	}
	return s, nil
}

// damaged reports whether c's issuer is embedded too, and did not sign c as it now is.
// Certificates lie in the seal's own value, which the seal does not cover.
func (s *Seal) damaged(c *x509.Certificate) bool {
	var results []error
	for _, issuer := range s.embedded {
		if bytes.Equal(issuer.RawSubject, c.RawIssuer) {
			results = append(results, issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature))
		}
	}
	return !slices.Contains(results, nil) && errors.Is(errors.Join(results...), rsa.ErrVerification)
}

// A hasher gives pkcs7 the hash of a file, in place of that of a content in memory.
type hasher func(crypto.Hash) ([]byte, error)

func (h hasher) Hash(algorithm crypto.Hash, _ io.Reader) ([]byte, error) { return h(algorithm) }

// signedBytes are the parts of a file before and after a seal's value.
type signedBytes [2]*io.SectionReader

func (parts signedBytes) sum(algorithm crypto.Hash) ([]byte, error) {
	h := algorithm.New()
	for _, part := range parts {
		if _, err := io.CopyN(h, part, part.Size()); err != nil {
			return nil, readFailure(err)
		}
	}
	return h.Sum(nil), nil
}
