package seal_test

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smallstep/pkcs7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

var samples = map[string]struct{ inspect, verify error }{
	"self-signed.pdf":         {},
	"chain.pdf":               {},
	"two-seals.pdf":           {},
	"same-name-other-key.pdf": {nil, seal.ErrUntrusted},
	"edited-after.pdf":        {seal.ErrChangedAfter, seal.ErrChangedAfter},
	"altered.pdf":             {seal.ErrBroken, seal.ErrBroken},
	"unsealed.pdf":            {seal.ErrNone, seal.ErrNone},
}

func TestFilesSealedByPDFBox(t *testing.T) {
	for name, want := range samples {
		_, err := inspect(sample(t, name))
		require.ErrorIs(t, err, want.inspect, name)
		s, err := verify(sample(t, name), certificate(t, "self-signed.pem"), certificate(t, "root.pem"))
		require.ErrorIs(t, err, want.verify, name)
		assert.Equal(t, err != nil, s == nil, name)
	}
	s, err := inspect(sample(t, "two-seals.pdf"))
	require.NoError(t, err)
	assert.Equal(t, time.Date(2027, 1, 4, 10, 52, 58, 0, time.UTC), s.SealedAt, "the second seal's time")
}

func TestDamageIsNamed(t *testing.T) {
	file := sample(t, "self-signed.pdf")
	replace := func(old, with string) []byte { return bytes.Replace(file, []byte(old), []byte(with), 1) }
	two := sample(t, "two-seals.pdf")
	two[len(two)-2]++
	for cause, damaged := range map[string][]byte{
		"cut short":                       file[:len(file)-1],
		"added or removed before it":      bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")),
		"exactly one hex string":          replace("00000000>", "><000000>"),
		"padded with zeros":               replace("00000000>", "00001000>"),
		"leaves out the first 1 bytes":    replace("[0 1177", "[1 1176"),
		"no room for its value":           replace("20123 473", " 1176 473"),
		"differs from what was sealed":    two,
		"certificate in it is damaged":    replace(fmt.Sprintf("%X", certificate(t, "self-signed.pem").Signature[:8]), "0101010101010101"),
		"not one signature padded with z": withValue("%PDF-", "", func([]byte) []byte { return overlapping() }),
	} {
		_, err := inspect(damaged)
		require.ErrorIs(t, err, seal.ErrBroken, cause)
		require.ErrorContains(t, err, cause)
	}
	for _, added := range []string{"\n", page("endstream"), page("/ByteRange [0 1177 20123 473]")} {
		_, err := inspect(slices.Concat(file, []byte(added)))
		require.ErrorIs(t, err, seal.ErrChangedAfter, added)
	}
}

// overlapping is BER in which each part runs past the end of its parent, so that a
// careless reader meets the innermost part 2^60 times.
func overlapping() []byte {
	header := func(length int) []byte { return []byte{0x30, 0x82, byte(length >> 8), byte(length)} }
	value := bytes.Repeat([]byte{0x05, 0x00}, 150)
	for range 60 {
		value = slices.Concat([]byte{0x30, 0x04}, header(len(value)), value)
	}
	return append(header(len(value)), value...)
}

func TestNoSignedByteCanChange(t *testing.T) {
	file := sample(t, "self-signed.pdf")
	for i := range file {
		if i > 1177 && i < 20122 || i%7 != 0 { // the seal's own value
			continue
		}
		file[i] ^= 1
		_, err := inspect(file)
		require.Error(t, err, "byte %d", i)
		file[i] ^= 1
	}
}

func TestTextThatLooksLikeASignatureIsNotOne(t *testing.T) {
	s := newSealer(t)
	for name, decoy := range map[string]string{
		"an entry":           page("(/ByteRange [0 10 20 30]) Tj"),
		"a whole object":     page(string(s.seal("", ""))),
		"an attached PDF":    page(string(sample(t, "two-seals.pdf"))),
		"a thousand entries": page(strings.Repeat("/Contents <00> /ByteRange [0 10 14 9999] endobj ", 1000)),
	} {
		_, err := inspect([]byte("%PDF-" + decoy))
		require.ErrorIs(t, err, seal.ErrNone, name)
		_, err = verify(s.seal("%PDF-"+decoy, decoy), s.cert)
		require.NoError(t, err, name)
	}

	// Here the text's numbers fit the file exactly, and its value is a real signature of something else.
	fitted := withValue("%PDF-\n<< >>\nstream\n", "endstream", func([]byte) []byte { return s.signature([]byte("other")) })
	_, err := inspect(fitted)
	require.ErrorIs(t, err, seal.ErrNone)
}

func TestASealIsFoundAtAnyDistanceFromTheEnd(t *testing.T) {
	s := newSealer(t)
	for distance := 1<<16 - 100; distance < 1<<16+10; distance += 3 {
		_, err := inspect(s.seal("%PDF-", strings.Repeat(" ", distance)))
		require.NoError(t, err, distance)
	}
}

func TestAFileIsHashedOnlyAFewTimes(t *testing.T) {
	const entry = "/ByteRange [0 0001177 0020123 %07d]"
	file := sample(t, "self-signed.pdf")
	file = append(file, strings.Repeat(fmt.Sprintf(entry, 473+20*len(fmt.Sprintf(entry, 0))), 20)...)
	_, err := inspect(file)
	require.ErrorContains(t, err, "more than 8 signatures")

	_, err = inspect(bytes.Replace(file, []byte("00000000>"), []byte("0000000x>"), 1))
	require.ErrorContains(t, err, "more than 8 signatures", "values that are not hex count too")
}

func TestAFileThatHasLostItsSealSaysSo(t *testing.T) {
	_, err := inspect(sample(t, "chain.pdf")[:5000])
	require.ErrorIs(t, err, seal.ErrNone)
	require.ErrorContains(t, err, "may be cut short")
	_, err = inspect(sample(t, "unsealed.pdf"))
	assert.Equal(t, seal.ErrNone, err)
}

func TestASealThatCannotBeReadIsNoProofOfDamage(t *testing.T) {
	_, err := inspect(withValue("%PDF-", "", func([]byte) []byte { return []byte("a new kind") }))
	require.ErrorIs(t, err, seal.ErrBroken)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = inspect(sample(t, "altered.pdf"))
	require.NotErrorIs(t, err, errors.ErrUnsupported)
}

func TestSignaturesThatDoNotBindTheFileAreRefused(t *testing.T) {
	s := newSealer(t)
	bare := func(d *pkcs7.SignedData) {
		d.SetEncryptionAlgorithm(pkcs7.OIDDigestAlgorithmECDSASHA256)
		require.NoError(t, d.SignWithoutAttr(s.cert, s.key, pkcs7.SignerInfoConfig{}))
	}
	sha1 := func(d *pkcs7.SignedData) { d.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA1) }
	detach := (*pkcs7.SignedData).Detach
	for name, value := range map[string]func([]byte) []byte{
		"a signed message": func([]byte) []byte { return s.signature([]byte("Hello"), bare) },
		"of nothing":       func([]byte) []byte { return s.signature(nil, bare, detach) },
		"SHA-1":            func(signed []byte) []byte { return s.signature(signed, sha1, s.addSigner, detach) },
		"two signers":      func(signed []byte) []byte { return s.signature(signed, s.addSigner, newSealer(t).addSigner, detach) },
		"with another key": func(signed []byte) []byte { return sealer{t, newSealer(t).key, s.cert}.signature(signed) },
	} {
		_, err := verify(withValue("%PDF-", "", value), s.cert)
		require.ErrorIs(t, err, seal.ErrBroken, name)
	}
}

func TestTrustGoesByKeyAndByTheTimeOfSealing(t *testing.T) {
	s := newSealer(t)
	renamed := s.certified(func(c *x509.Certificate) { c.Subject.CommonName = "Someone else" })
	got, err := verify(renamed.seal("%PDF-", ""), s.cert)
	require.NoError(t, err)
	assert.Equal(t, "Test", got.Certificate.Subject.CommonName, "the name that is vouched for")

	for cause, edit := range map[string]func(*x509.Certificate){
		"expired":         func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) },
		"not for signing": func(c *x509.Certificate) { c.KeyUsage = x509.KeyUsageKeyAgreement },
	} {
		unfit := s.certified(edit)
		file := unfit.seal("%PDF-", "")
		_, err = inspect(file)
		require.NoError(t, err, cause)
		_, err = verify(file, unfit.cert)
		require.ErrorIs(t, err, seal.ErrUntrusted)
		require.ErrorContains(t, err, cause)
	}

	// This root ended a second after chain.pdf was sealed.
	chained, err := inspect(sample(t, "chain.pdf"))
	require.NoError(t, err)
	root := certificate(t, "root.pem")
	root.NotAfter = chained.SealedAt.Add(time.Second)
	_, err = verify(sample(t, "chain.pdf"), root)
	require.NoError(t, err)
}

func TestTrustingNothingIsAnError(t *testing.T) {
	for _, trusted := range [][]*x509.Certificate{nil, {nil}} {
		_, err := verify(sample(t, "self-signed.pdf"), trusted...)
		require.ErrorContains(t, err, "needs certificates")
	}
}

type readerAtFunc func([]byte, int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func TestAFailedReadIsNoVerdict(t *testing.T) {
	file, errDisk := sample(t, "self-signed.pdf"), errors.New("disk")
	for failing := 1; failing <= 5; failing++ {
		reads := 0
		_, err := seal.Inspect(readerAtFunc(func(p []byte, offset int64) (int, error) {
			if reads++; reads == failing {
				return 0, errDisk
			}
			return bytes.NewReader(file).ReadAt(p, offset)
		}), int64(len(file)))
		require.ErrorIs(t, err, errDisk)
		require.NotErrorIs(t, err, seal.ErrBroken)
	}
	_, err := seal.Inspect(bytes.NewReader(file), int64(len(file))+1)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = seal.Inspect(bytes.NewReader(file), -1)
	require.ErrorContains(t, err, "negative")
}

func TestALargeFileStreams(t *testing.T) {
	filler := page(strings.Repeat("q", 25<<20))
	file := newSealer(t).seal("%PDF-"+filler, filler)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := inspect(file)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20))
}

// FuzzInspect holds that every file gets a verdict, and that only what was really sealed is intact.
func FuzzInspect(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	s := newSealer(f)
	f.Add(s.seal("%PDF-"+page("sealed text"), "%%EOF"))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, err := verify(file, s.cert)
		if err == nil {
			assert.True(t, bytes.HasPrefix(file, []byte("%PDF-"+page("sealed text"))) && bytes.HasSuffix(file, []byte("endobj\n%%EOF")))
			return
		}
		verdicts := []error{seal.ErrNone, seal.ErrBroken, seal.ErrChangedAfter, seal.ErrUntrusted}
		assert.True(t, slices.ContainsFunc(verdicts, func(v error) bool { return errors.Is(err, v) }), "%v", err)
	})
}
