package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

// filterFlags gives cmd the flags that choose envelopes, and returns what makes a filter of them.
func filterFlags(cmd *cobra.Command) func() (archive.Filter, error) {
	flags := cmd.Flags()
	from := flags.String("from", "", "only those completed on or after this `DATE`")
	to := flags.String("to", "", "only those completed on or before this `DATE`")
	title := flags.String("title", "", "only those with this `TEXT` in the title")
	signer := flags.String("signer", "", "only those with this `TEXT` in a signer's name or address")
	labels := flags.StringArray("label", nil, "only those with this label, as `KEY=VALUE` (repeatable)")
	return func() (archive.Filter, error) {
		start, errFrom := parseTime("--from", *from, startOfDay)
		end, errTo := parseTime("--to", *to, endOfDay)
		f := archive.Filter{From: *cmp.Or(start, &time.Time{}), To: *cmp.Or(end, &time.Time{}), Title: *title, Signer: *signer, Labels: map[string]string{}}
		if end != nil && f.To.Before(f.From) {
			return f, errors.New("--to is before --from")
		}
		for _, typed := range *labels {
			key, value, ok := strings.Cut(typed, "=")
			if _, taken := f.Labels[key]; taken || !ok {
				return f, fmt.Errorf("--label %q is not KEY=VALUE with a key of its own", typed)
			}
			f.Labels[key] = value
		}
		return f, errors.Join(errFrom, errTo)
	}
}

// manifestsIn returns the matching manifests, and the envelopes that cannot be read.
func manifestsIn(ctx context.Context, place string, f archive.Filter) (matches []*archive.Manifest, unread []archive.Problem, err error) {
	matches = []*archive.Manifest{}
	err = readArchive(ctx, place, "Reading", func(signed *archive.Archive) error {
		for m, err := range signed.All(ctx, f) {
			if p, ok := errors.AsType[archive.Problem](err); ok {
				unread = append(unread, p)
			} else if err != nil {
				return err
			} else {
				matches = append(matches, m)
			}
		}
		return nil
	})
	return matches, unread, err
}

func archiveListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list ARCHIVE",
		Short: "List the stored envelopes, the latest first; needs no credentials",
		Example: `  bbsign archive list ./signed --from 2027-01-01 --to 2027-03-31
  bbsign archive list ./signed --signer 'ana ruiz' --json`,
		Args: cobra.ExactArgs(1),
	}
	filter := filterFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := filter()
		if err != nil {
			return err
		}
		matches, unread, err := manifestsIn(cmd.Context(), args[0], f)
		if err != nil {
			return err
		}
		table := [][]string{row("ID", "COMPLETED", "STORED", "SIGNERS", "TITLE")}
		for _, m := range matches {
			stored, signers := "all", []string{}
			if !m.Complete() {
				stored = fmt.Sprint("lacks ", len(m.Gaps))
			}
			for _, s := range m.Envelope.Signers {
				signers = append(signers, s.Name)
			}
			table = append(table, row(m.Envelope.ID, localTime(&m.Envelope.CompletedAt), stored, strings.Join(signers, ", "), m.Envelope.Title))
		}
		for _, p := range unread {
			note(cmd, fmt.Sprintf("%s is not listed, since it cannot be read: %v", p.EnvelopeID, p.Err))
		}
		return errors.Join(show(cmd, matches, table...), whatToDo(cmd, args[0], unread))
	}
	return cmd
}

func archiveExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export ARCHIVE FILE.zip",
		Short: "Write stored envelopes to a zip for an auditor; needs no credentials",
		Long: `Write a zip with each envelope's folder, an index.csv for a spreadsheet, and a
SHA256SUMS for 'sha256sum -c'. Each file is checked first. One that is lacking or
damaged is left out and named in the index, and the exit status is then 1.`,
		Example: "  bbsign archive export ./signed first-quarter.zip --from 2027-01-01 --to 2027-03-31",
		Args:    cobra.ExactArgs(2),
	}
	filter := filterFlags(cmd)
	force := cmd.Flags().Bool("force", false, "replace a file of the same name")
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := filter()
		if err != nil {
			return err
		}
		report, err := exportZip(cmd.Context(), args[0], args[1], f, *force)
		if err != nil {
			return err
		}
		return showReport(cmd, args[0], report, fmt.Sprintf("Wrote %s of %s to %s.", count(report.Files, "file"), count(report.Envelopes, "envelope"), args[1]))
	}
	return cmd
}

// exportZip writes target whole or not at all.
func exportZip(ctx context.Context, place, target string, f archive.Filter, force bool) (report archive.Report, _ error) {
	if !strings.EqualFold(filepath.Ext(target), ".zip") || isBucket(target) {
		return report, fmt.Errorf("%q is not the name of a local file that ends in .zip", target)
	}
	if _, err := os.Lstat(target); err == nil && !force {
		return report, fmt.Errorf("%q exists: choose another name, or pass --force", target)
	}
	draft, err := wholefile.New(filepath.Dir(target))
	if err != nil {
		return report, err
	}
	defer draft.Discard()
	err = readArchive(ctx, place, "Exporting", func(signed *archive.Archive) (err error) {
		buffered := bufio.NewWriterSize(draft, 256<<10)
		report, err = signed.Export(ctx, buffered, f)
		return errors.Join(err, buffered.Flush())
	})
	switch {
	case err != nil:
		return report, err
	case report.Envelopes == 0 && len(report.Problems) == 0:
		return report, errors.New("no stored envelope matches, so nothing was written: 'bbsign archive list' shows what there is")
	case force:
		return report, draft.Replace(target)
	}
	return report, draft.Keep(target)
}
