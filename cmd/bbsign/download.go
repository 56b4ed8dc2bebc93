package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

const downloadsAtOnce = 4

type download struct {
	dir                       string
	original, evidence, force bool
}

type savedFile struct {
	Path        string           `json:"path"`
	Size        int64            `json:"size"`
	SHA256      string           `json:"sha256"`
	ConfirmedBy archive.Evidence `json:"confirmedBy"`

	sealErr error
}

// A fetch saves some of an envelope's files.
type fetch func() ([]savedFile, error)

func downloadCommand() *cobra.Command {
	var d download
	cmd := withEnvelope(&cobra.Command{
		Use:   "download ID",
		Short: "Save an envelope's signed PDFs",
		Long: `Save an envelope's signed PDFs and print their paths. Each file is written whole
or not at all, and only you can read it. A different file of the same name is kept.

bb-sign gives no hash for a signed PDF here, so it needs an intact seal, or else a
second download that agrees.`,
		Example: "  bbsign envelopes download 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44 --dir lease --evidence",
	}, d.run)
	cmd.Flags().StringVar(&d.dir, "dir", ".", "the `FOLDER` to save in")
	cmd.Flags().BoolVar(&d.original, "original", false, "save the PDFs as they were uploaded, not the signed ones")
	cmd.Flags().BoolVar(&d.evidence, "evidence", false, "also save the certificate and the audit trail; bb-sign records this")
	cmd.Flags().BoolVar(&d.force, "force", false, "replace different files of the same names")
	return cmd
}

func (d *download) run(cmd *cobra.Command, c *client.Client, id string) error {
	fetches, err := d.plan(cmd.Context(), c, id)
	if err != nil {
		return err
	}
	results, faults := make([][]savedFile, len(fetches)), make([]error, len(fetches))
	var transfers errgroup.Group
	transfers.SetLimit(downloadsAtOnce)
	for i, fetch := range fetches {
		transfers.Go(func() error {
			results[i], faults[i] = fetch()
			return nil // one failure does not stop the other files
		})
	}
	_ = transfers.Wait()

	saved := append([]savedFile{}, slices.Concat(results...)...)
	var table [][]string
	for _, file := range saved {
		table = append(table, row(file.Path))
		if file.sealErr != nil {
			note(cmd, fmt.Sprintf("%q was kept because two downloads agree, but no seal vouches for it (%v).", file.Path, file.sealErr))
		}
	}
	return errors.Join(append(faults, show(cmd, saved, table...))...)
}

func (d *download) plan(ctx context.Context, c *client.Client, id string) ([]fetch, error) {
	e, err := c.GetEnvelope(ctx, id)
	if err != nil {
		return nil, err
	}
	if e.Status != events.EnvelopeStatusCompleted && (!d.original || d.evidence) {
		return nil, fmt.Errorf("the envelope is %s, and only a completed one has signed copies and evidence: --original alone saves the uploaded files", e.Status)
	}
	documents, err := c.ListEnvelopeDocuments(ctx, id)
	if err != nil {
		return nil, err
	}
	var given []string
	for _, document := range documents {
		given = append(given, document.Filename)
	}
	var fetches []fetch
	for i, name := range filenames.ForPDFs(given, archive.CertificateName, archive.AuditTrailName) {
		fetches = append(fetches, func() ([]savedFile, error) {
			return d.save([]string{name}, func(drafts []*wholefile.Draft) ([]savedFile, error) {
				file, err := d.fillDocument(ctx, c, e, documents[i], drafts[0])
				return []savedFile{file}, err
			})
		})
	}
	if d.evidence {
		fetches = append(fetches, func() ([]savedFile, error) {
			return d.save([]string{archive.CertificateName, archive.AuditTrailName}, func(drafts []*wholefile.Draft) ([]savedFile, error) {
				got, err := c.DownloadEvidence(ctx, id, drafts[0], drafts[1])
				if errors.Is(err, client.ErrNotFound) { // the envelope itself was found
					err = fmt.Errorf("%w: evidence needs the auditor role or above", client.ErrNotPermitted)
				}
				return []savedFile{hashed(got.Certificate), hashed(got.AuditTrail)}, err
			})
		})
	}
	return fetches, nil
}

func hashed(got client.Download) savedFile {
	return savedFile{Size: got.Size, SHA256: got.SHA256, ConfirmedBy: archive.EvidenceHash}
}

// fillDocument confirms a PDF by bb-sign's hash where there is one, which is only for an original.
func (d *download) fillDocument(ctx context.Context, c *client.Client, e *client.Envelope, doc client.Document, draft *wholefile.Draft) (savedFile, error) {
	fetch := func(w io.Writer) (client.Download, error) {
		if d.original {
			return c.DownloadOriginal(ctx, e.ID, doc, w)
		}
		return c.DownloadSigned(ctx, e.ID, doc, w)
	}
	if d.original && doc.OriginalSHA256 != "" {
		got, err := fetch(draft)
		return hashed(got), err
	}
	got, err := confirm.Download(draft, func(w io.Writer) (int64, string, error) {
		got, err := fetch(w)
		return got.Size, got.SHA256, err
	})
	if errors.Is(err, client.ErrNotReady) && e.StampFailure != nil {
		return savedFile{}, fmt.Errorf("bb-sign's sealing failed with %q, and waiting does not help: ask its support; --original saves the uploaded file", e.StampFailure.Code)
	}
	file := savedFile{Size: got.Size, SHA256: got.SHA256, ConfirmedBy: archive.EvidenceSeal, sealErr: got.SealErr}
	if got.Seal == nil {
		file.ConfirmedBy = archive.EvidenceTwoDownloads
	}
	return file, err
}

// save has fill write a draft for each name, and keeps them only if it succeeds.
func (d *download) save(names []string, fill func([]*wholefile.Draft) ([]savedFile, error)) (saved []savedFile, err error) {
	drafts := make([]*wholefile.Draft, len(names))
	for i := range drafts {
		if drafts[i], err = wholefile.New(d.dir); err != nil {
			return nil, err
		}
		defer drafts[i].Discard()
	}
	files, err := fill(drafts)
	if err != nil {
		return nil, fmt.Errorf("%q was not saved: %w", names[0], err)
	}
	for i, file := range files {
		file.Path = filepath.Join(d.dir, names[i])
		if fault := d.keep(drafts[i], file.Path); fault != nil {
			err = errors.Join(err, fault)
		} else {
			saved = append(saved, file)
		}
	}
	return saved, err
}

func (d *download) keep(draft *wholefile.Draft, path string) error {
	if d.force {
		return draft.Replace(path)
	}
	err := draft.Keep(path)
	if errors.Is(err, wholefile.ErrDifferent) {
		return fmt.Errorf("%q exists and is a different file: choose another --dir, or replace it with --force", path)
	}
	return err
}
