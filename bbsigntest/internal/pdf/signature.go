package pdf

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"sync"
	"time"

	"github.com/smallstep/pkcs7"
)

// sealer is made on first use, since an RSA key takes longer than the rest of a start.
var sealer = sync.OnceValues(func() (*rsa.PrivateKey, *x509.Certificate) {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "bb-sign emulator"},
		NotBefore: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC),
		NotAfter:  time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage:  x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment,
	}
	return key, must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))))
})

// Certificate returns the self-signed certificate of every seal that this process makes.
func Certificate() *x509.Certificate {
	_, certificate := sealer()
	return certificate
}

// The parts of a detached CMS signature, from RFC 5652. pkcs7 can write one too, but
// only with this machine's time in it, and the emulator has a clock of its own.
type (
	contentInfo struct {
		Type    asn1.ObjectIdentifier
		Content signedData `asn1:"explicit,tag:0"`
	}
	signedData struct {
		Version      int
		Digests      []pkix.AlgorithmIdentifier `asn1:"set"`
		Content      struct{ Type asn1.ObjectIdentifier }
		Certificates []asn1.RawValue `asn1:"set,tag:0"`
		Signers      []signerInfo    `asn1:"set"`
	}
	signerInfo struct {
		Version    int
		Signer     issuerAndSerial
		Digest     pkix.AlgorithmIdentifier
		Attributes []attribute `asn1:"set,tag:0"`
		Algorithm  pkix.AlgorithmIdentifier
		Signature  []byte
	}
	issuerAndSerial struct {
		Issuer asn1.RawValue
		Serial *big.Int
	}
	attribute struct {
		Type   asn1.ObjectIdentifier
		Values []asn1.RawValue `asn1:"set"`
	}
)

// sign returns the signature of a file with this SHA-256 digest.
func sign(digest []byte, at time.Time) []byte {
	key, certificate := sealer()
	attributes := []attribute{
		{pkcs7.OIDAttributeContentType, raw(pkcs7.OIDData)},
		{pkcs7.OIDAttributeSigningTime, raw(at.UTC())},
		{pkcs7.OIDAttributeMessageDigest, raw(digest)},
	}
	sum := sha256.Sum256(must(asn1.MarshalWithParams(attributes, "set")))
	withSHA256 := pkix.AlgorithmIdentifier{Algorithm: pkcs7.OIDDigestAlgorithmSHA256}
	data := signedData{
		Version:      1,
		Digests:      []pkix.AlgorithmIdentifier{withSHA256},
		Certificates: []asn1.RawValue{{FullBytes: certificate.Raw}},
		Signers: []signerInfo{{
			Version:    1,
			Signer:     issuerAndSerial{asn1.RawValue{FullBytes: certificate.RawIssuer}, certificate.SerialNumber},
			Digest:     withSHA256,
			Attributes: attributes,
			Algorithm:  pkix.AlgorithmIdentifier{Algorithm: pkcs7.OIDEncryptionAlgorithmRSASHA256, Parameters: asn1.NullRawValue},
			Signature:  must(rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])),
		}},
	}
	data.Content.Type = pkcs7.OIDData
	return must(asn1.Marshal(contentInfo{pkcs7.OIDSignedData, data}))
}

func raw[T asn1.ObjectIdentifier | time.Time | []byte](value T) []asn1.RawValue {
	return []asn1.RawValue{{FullBytes: must(asn1.Marshal(value))}}
}

// must is for steps whose input is all ours, so that only a bug can make them fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
