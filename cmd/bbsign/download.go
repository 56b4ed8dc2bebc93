package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
)

type download struct {
	dir                       string
	original, evidence, force bool
}

type savedFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// A fetch saves some of an envelope's files.
type fetch func() ([]savedFile, error)

func downloadCommand() *cobra.Command {
	var d download
	cmd := withEnvelope(&cobra.Command{
		Use:   "download ID",
		Short: "Save an envelope's signed PDFs",
		Long: `Save an envelope's signed PDFs and print their paths. Each file is written whole
or not at all, and only you can read it. A different file of the same name is kept.`,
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
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	results, faults := make([][]savedFile, len(fetches)), make([]error, len(fetches))
	var transfers errgroup.Group
	transfers.SetLimit(transfersAtOnce)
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
			return d.save([]string{name}, func(w []io.Writer) (err error) {
				if d.original {
					_, err = c.DownloadOriginal(ctx, id, documents[i], w[0])
				} else {
					_, err = c.DownloadSigned(ctx, id, documents[i], w[0])
				}
				return err
			})
		})
	}
	if d.evidence {
		fetches = append(fetches, func() ([]savedFile, error) {
			return d.save([]string{archive.CertificateName, archive.AuditTrailName}, func(w []io.Writer) error {
				_, err := c.DownloadEvidence(ctx, id, w[0], w[1])
				return err
			})
		})
	}
	return fetches, nil
}

// save has fill write the named files, and keeps them only if it succeeds.
func (d *download) save(names []string, fill func([]io.Writer) error) (saved []savedFile, err error) {
	files, writers := make([]*pendingFile, len(names)), make([]io.Writer, len(names))
	for i, name := range names {
		if files[i], err = newPendingFile(filepath.Join(d.dir, name)); err != nil {
			return nil, err
		}
		defer files[i].discard()
		writers[i] = files[i]
	}
	if err := fill(writers); err != nil {
		return nil, fmt.Errorf("%q was not saved: %w", names[0], err)
	}
	for _, file := range files {
		if fault := file.keep(d.force); fault != nil {
			err = errors.Join(err, fault)
		} else {
			saved = append(saved, savedFile{file.target, file.size, file.sum()})
		}
	}
	return saved, err
}
