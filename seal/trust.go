package seal

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Verify is [Inspect], and also demands that the seal was made with the key of a trusted
// certificate, or of one that a trusted certificate issued. Names are never compared.
// Certificates must have been valid at the time of sealing, or now if the seal has no time.
//
// Trusting a public authority's root admits every customer of that authority. To admit
// only one organization, trust its own certificate.
func Verify(pdf io.ReaderAt, size int64, trusted ...*x509.Certificate) (*Seal, error) {
	if len(trusted) == 0 || slices.Contains(trusted, nil) {
		return nil, errors.New("seal: Verify needs certificates to trust, and none may be nil; Inspect checks a seal without any")
	}
	s, err := Inspect(pdf, size)
	if err != nil {
		return nil, err
	}
	opts := x509.VerifyOptions{
		Roots: pool(trusted), Intermediates: pool(s.embedded),
		CurrentTime: s.SealedAt, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	// A key can have several certificates, as after a renewal. Any of them will do.
	candidates := []*x509.Certificate{s.Certificate}
	for _, c := range trusted {
		if bytes.Equal(c.RawSubjectPublicKeyInfo, s.Certificate.RawSubjectPublicKeyInfo) {
			candidates = append(candidates, c)
		}
	}
	for _, c := range candidates {
		if err = maySeal(c, opts); err == nil {
			s.Certificate = c
			return s, nil
		}
	}
	return nil, fmt.Errorf("%w: the seal claims to be from %q: %w", ErrUntrusted, s.Certificate.Subject, err)
}

func maySeal(c *x509.Certificate, opts x509.VerifyOptions) error {
	const signing = x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment
	if _, err := c.Verify(opts); err != nil {
		return err
	}
	if c.KeyUsage != 0 && c.KeyUsage&signing == 0 {
		return errors.New("its certificate is not for signing documents")
	}
	return nil
}

func pool(certificates []*x509.Certificate) *x509.CertPool {
	p := x509.NewCertPool()
	for _, c := range certificates {
		p.AddCert(c)
	}
	return p
}
