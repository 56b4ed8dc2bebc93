package main

import (
	"context"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// A pdfVerdict is what verify-pdf found out about one file.
type pdfVerdict struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256,omitzero"`
	// Seal is intact, none, broken, changed-after or unreadable. It is empty if the file could not be read.
	Seal              string     `json:"seal,omitzero"`
	Sealer            string     `json:"sealer,omitzero"`
	CertificateSHA256 string     `json:"certificateSha256,omitzero"`
	SealedAt          *time.Time `json:"sealedAt,omitzero"`
	// VouchedBy is cert, archive or online, or empty if nothing vouches for the file.
	VouchedBy  string `json:"vouchedBy,omitzero"`
	EnvelopeID string `json:"envelopeId,omitzero"`
	// Doubts says what is wrong with the seal, and why each witness did not vouch.
	Doubts []string `json:"doubts,omitempty"`

	certificate []byte // the sealer's, in DER
}

func verifyPDFCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify-pdf FILE...",
		Short: "Say who sealed a signed PDF, when, and whether it has changed",
		Long: `Say who sealed each file, when, and whether it has changed since.

Anyone can seal an altered file again, in any name. So the exit status is 0 only when
something vouches for every file: --cert, --archive or --online, which are tried in
that order. Revocation is not checked, and the time is the sealer's own claim.`,
		Example: `  bbsign verify-pdf lease.pdf --cert our-seal.pem
  bbsign verify-pdf *.pdf --archive ./signed
  bbsign verify-pdf just-downloaded.pdf --print-cert > our-seal.pem`,
		Args: cobra.MinimumNArgs(1),
	}
	certificates := cmd.Flags().StringArray("cert", nil, "trust the certificates in this PEM or DER `FILE` (repeatable)")
	place := cmd.Flags().String("archive", "", "trust the files that this `ARCHIVE` has kept: a folder or s3://BUCKET/PREFIX")
	online := cmd.Flags().Bool("online", false, "upload the file to bb-sign and ask it, which it allows ten times a minute")
	printCert := cmd.Flags().Bool("print-cert", false, "verify nothing, but print the sealer's certificate as PEM, for use with --cert")
	jsonFlag(cmd)
	for _, other := range []string{"cert", "archive", "online", "json"} {
		cmd.MarkFlagsMutuallyExclusive("print-cert", other)
	}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if *printCert {
			return printCertificates(cmd, names)
		}
		witnesses, err := callWitnesses(cmd, *certificates, *place, *online)
		if err != nil {
			return err
		}
		var verdicts []pdfVerdict
		var table [][]string
		unvouched := 0
		for _, name := range names {
			v := pdfVerdict{File: name}
			if err := v.examine(cmd.Context(), witnesses); cmd.Context().Err() != nil {
				return cmd.Context().Err()
			} else if err != nil {
				v.Doubts = append(v.Doubts, err.Error())
			}
			verdicts, table = append(verdicts, v), append(table, v.rows()...)
			if v.VouchedBy == "" {
				unvouched++
			}
		}
		switch err := show(cmd, verdicts, table...); {
		case unvouched > 0 && len(witnesses) == 0:
			return errors.New("an intact seal does not show who made it: pass --cert, --archive or --online to have something vouch for the file")
		case unvouched > 0:
			return fmt.Errorf("nothing vouches for %d of %s", unvouched, count(len(names), "file"))
		default:
			return err
		}
	}
	return cmd
}

func (v *pdfVerdict) examine(ctx context.Context, witnesses []witness) error {
	info, err := os.Stat(v.File)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New("it is a folder or a pipe, not a file")
	}
	file, err := os.Open(v.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it is only read
	content := func() *io.SectionReader { return io.NewSectionReader(file, 0, info.Size()) }
	hash := sha256.New()
	if _, err := io.Copy(hash, content()); err != nil {
		return err
	}
	v.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	if err := v.noteSeal(seal.Inspect(file, info.Size())); err != nil {
		return err
	}
	for _, w := range witnesses {
		id, doubt := w.vouch(ctx, content(), v)
		if doubt == nil {
			v.VouchedBy, v.EnvelopeID = w.flag, id
			break
		}
		v.Doubts = append(v.Doubts, "--"+w.flag+": "+doubt.Error())
	}
	return nil
}

// noteSeal takes the results of seal.Inspect. Its error is a failure to read the file.
func (v *pdfVerdict) noteSeal(found *seal.Seal, err error) error {
	switch {
	case err == nil:
		v.Seal = "intact"
		v.noteSealer(found)
		return nil
	case errors.Is(err, seal.ErrNone):
		v.Seal = "none"
	case errors.Is(err, seal.ErrChangedAfter):
		v.Seal = "changed-after"
	case errors.Is(err, seal.ErrBroken) && errors.Is(err, errors.ErrUnsupported):
		v.Seal = "unreadable"
	case errors.Is(err, seal.ErrBroken):
		v.Seal = "broken"
	default:
		return err
	}
	v.Doubts = append(v.Doubts, err.Error())
	return nil
}

func (v *pdfVerdict) noteSealer(s *seal.Seal) {
	v.Sealer, v.CertificateSHA256, v.certificate = s.Certificate.Subject.String(), fmt.Sprintf("%x", sha256.Sum256(s.Certificate.Raw)), s.Certificate.Raw
	if !s.SealedAt.IsZero() {
		v.SealedAt = &s.SealedAt
	}
}

// printCertificates prints the certificate in each file's seal, as PEM.
func printCertificates(cmd *cobra.Command, names []string) error {
	for _, name := range names {
		v := pdfVerdict{File: name}
		if err := v.examine(cmd.Context(), nil); err != nil {
			return err
		}
		if v.certificate == nil {
			return fmt.Errorf("%q has no intact seal: %s", name, strings.Join(v.Doubts, "; "))
		}
		if err := pem.Encode(cmd.OutOrStdout(), &pem.Block{Type: "CERTIFICATE", Bytes: v.certificate}); err != nil {
			return err
		}
		note(cmd, fmt.Sprintf("This is the certificate that %q claims, of %s. Trust it only if you have just had the file from bb-sign.", name, v.Sealer))
	}
	return nil
}

func (v *pdfVerdict) rows() [][]string {
	verdict := "NOT VERIFIED"
	if v.VouchedBy != "" {
		verdict = "verified by --" + v.VouchedBy
	}
	rows := [][]string{row(v.File + ": " + verdict)}
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, row("  "+label, value))
		}
	}
	add("Envelope", v.EnvelopeID)
	add("Seal", strings.Replace(v.Seal, "intact", "intact: the file has not changed since it was sealed", 1))
	add("Sealer", v.Sealer)
	if v.SealedAt != nil {
		add("Sealed", v.SealedAt.Local().Format("2006-01-02 15:04:05 -07:00")+", by the sealer's own claim")
	}
	add("Certificate", v.CertificateSHA256)
	for _, doubt := range v.Doubts {
		add("Doubt", doubt)
	}
	return rows
}
