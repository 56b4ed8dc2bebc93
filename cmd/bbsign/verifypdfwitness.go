package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// A witness can vouch for a PDF, of which the verdict so far has the hash and the seal. It
// gives the envelope's id if it knows that, or else why it does not vouch.
type witness struct {
	flag  string
	vouch func(ctx context.Context, content *io.SectionReader, v *pdfVerdict) (envelopeID string, doubt error)
}

// callWitnesses puts bb-sign last, so that a file is uploaded only if it must be.
func callWitnesses(cmd *cobra.Command, certificates []string, place string, online bool) (witnesses []witness, _ error) {
	for _, source := range []struct {
		wanted bool
		call   func() (witness, error)
	}{
		{len(certificates) > 0, func() (witness, error) { return certificateWitness(certificates) }},
		{place != "", func() (witness, error) { return archiveWitness(cmd, place) }},
		{online, onlineWitness},
	} {
		if source.wanted {
			w, err := source.call()
			if err != nil {
				return nil, err
			}
			witnesses = append(witnesses, w)
		}
	}
	return witnesses, nil
}

func certificateWitness(files []string) (witness, error) {
	var trusted []*x509.Certificate
	for _, name := range files {
		certificates, err := readCertificates(name)
		if err != nil {
			return witness{}, fmt.Errorf("--cert: %w", err)
		}
		trusted = append(trusted, certificates...)
	}
	return witness{"cert", func(_ context.Context, content *io.SectionReader, v *pdfVerdict) (string, error) {
		if v.Seal != "intact" {
			return "", errors.New("a certificate can vouch only for an intact seal")
		}
		verified, err := seal.Verify(content, content.Size(), trusted...)
		if err == nil {
			v.noteSealer(verified) // the file's own copy of the certificate is not sealed, so its names may be false
		}
		return "", err
	}}, nil
}

func readCertificates(name string) ([]*x509.Certificate, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what does not decode holds no certificate
	var der []byte
	for block, rest := pem.Decode(bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			der = append(der, block.Bytes...)
		}
	}
	if der == nil {
		der = data
	}
	certificates, err := x509.ParseCertificates(der)
	if err != nil || len(certificates) == 0 {
		return nil, fmt.Errorf("%q holds no certificate in PEM or DER form; a .p12 gives its own with: openssl pkcs12 -in FILE -clcerts -nokeys", name)
	}
	return certificates, nil
}

func archiveWitness(cmd *cobra.Command, place string) (witness, error) {
	manifests, unread, err := manifestsIn(cmd.Context(), place, archive.Filter{})
	if len(unread) > 0 {
		note(cmd, fmt.Sprintf("The archive cannot vouch for %s that it cannot read: see 'bbsign archive check'.", count(len(unread), "envelope")))
	}
	type keptFile struct {
		envelopeID string
		confirmed  bool
	}
	kept := map[string]keptFile{}
	for _, m := range manifests {
		for _, file := range m.Files {
			kept[file.SHA256] = keptFile{m.Envelope.ID, file.ConfirmedBy == archive.EvidenceHash || file.ConfirmedBy == archive.EvidenceSeal}
		}
	}
	return witness{"archive", func(_ context.Context, _ *io.SectionReader, v *pdfVerdict) (string, error) {
		switch file, ok := kept[v.SHA256]; {
		case !ok:
			return "", errors.New("it has kept no file with these bytes")
		case !file.confirmed:
			return "", errors.New("it has this file, but no record that it came from bb-sign with its hash or an intact seal")
		default:
			return file.envelopeID, nil
		}
	}}, err
}

func onlineWitness() (witness, error) {
	c, err := client.New() // verify-by-file needs no credentials
	return witness{"online", func(ctx context.Context, content *io.SectionReader, v *pdfVerdict) (string, error) {
		answer, err := c.VerifyDocumentFile(ctx, content)
		switch {
		case err != nil:
			return "", err
		case !strings.EqualFold(answer.SHA256, v.SHA256):
			return "", errors.New("bb-sign did not get the bytes that were sent")
		case !answer.Match:
			return "", errors.New("bb-sign does not know it, as may also be so for an evidence certificate, or a genuine file signed before 2026-10-16")
		}
		return answer.EnvelopeID, nil
	}}, err
}
