package seal_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smallstep/pkcs7"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func certificate(t testing.TB, name string) *x509.Certificate {
	t.Helper()
	block, _ := pem.Decode(sample(t, name))
	c, err := x509.ParseCertificate(block.Bytes)
	require.NoError(t, err)
	return c
}

func inspect(file []byte) (*seal.Seal, error) {
	return seal.Inspect(bytes.NewReader(file), int64(len(file)))
}

func verify(file []byte, trusted ...*x509.Certificate) (*seal.Seal, error) {
	return seal.Verify(bytes.NewReader(file), int64(len(file)), trusted...)
}

type sealer struct {
	t    testing.TB
	key  *ecdsa.PrivateKey
	cert *x509.Certificate
}

func newSealer(t testing.TB) sealer {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return sealer{t: t, key: key}.certified(func(*x509.Certificate) {})
}

// certified returns the same key with a new self-signed certificate.
func (s sealer) certified(edit func(*x509.Certificate)) sealer {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	edit(template)
	der, err := x509.CreateCertificate(rand.Reader, template, template, &s.key.PublicKey, s.key)
	require.NoError(s.t, err)
	s.cert, err = x509.ParseCertificate(der)
	require.NoError(s.t, err)
	return s
}

// signature signs content, by the given steps or else as bb-sign does.
func (s sealer) signature(content []byte, steps ...func(*pkcs7.SignedData)) []byte {
	data, err := pkcs7.NewSignedData(content)
	require.NoError(s.t, err)
	data.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA256)
	if steps == nil {
		steps = append(steps, s.addSigner, (*pkcs7.SignedData).Detach)
	}
	for _, step := range steps {
		step(data)
	}
	der, err := data.Finish()
	require.NoError(s.t, err)
	return der
}

func (s sealer) addSigner(data *pkcs7.SignedData) {
	require.NoError(s.t, data.AddSigner(s.cert, s.key, pkcs7.SignerInfoConfig{}))
}

func (s sealer) seal(before, after string) []byte {
	return withValue(before, after, func(signed []byte) []byte { return s.signature(signed) })
}

// withValue puts a signature's dictionary between two texts.
func withValue(before, after string, value func(signed []byte) []byte) []byte {
	const room, rangeWidth = 4096, 64
	head := before + "\n9 0 obj\n<< /Type /Sig /Contents "
	tail := " >>\nendobj\n" + after
	entry := fmt.Sprintf("/ByteRange [0 %d %d %d]", len(head), len(head)+room+2, rangeWidth+len(tail))
	tail = fmt.Sprintf("%-*s", rangeWidth, entry) + tail
	digits := hex.EncodeToString(value([]byte(head + tail)))
	return slices.Concat([]byte(head), []byte("<"+digits+strings.Repeat("0", room-len(digits))+">"), []byte(tail))
}

func page(text string) string {
	return fmt.Sprintf("\n4 0 obj\n<< /Length %d >>\nstream\n%s\nendstream\nendobj\n", len(text), text)
}
