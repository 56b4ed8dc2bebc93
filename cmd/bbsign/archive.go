package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func archiveCommand() *cobra.Command {
	cmd := group("archive", "Keep signed documents in a folder or a bucket, check them and export them",
		syncCommand(), checkCommand(), repairCommand(), forgetCommand(), archiveListCommand(), archiveExportCommand())
	cmd.Long = cmd.Short + ".\n\nARCHIVE is a folder, or s3://BUCKET/PREFIX with the usual AWS variables."
	return cmd
}

func syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync ARCHIVE",
		Short: "Store every completed envelope that the archive lacks",
		Long: `Store the signed PDFs and the evidence of every completed envelope that the archive
lacks. Then hash a share of the stored ones again, and repair what is damaged.
A run that is stopped or fails in part is continued by the next.`,
		Example: "  bbsign archive sync ./signed\n  bbsign archive sync s3://contracts/signed",
		Args:    cobra.ExactArgs(1),
	}
	api, options := connectorFlags(cmd), archiveFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		bar := &progress{label: "Syncing"}
		signed, err := quietArchive(cmd.Context(), c, args[0], append(options(), archive.WithProgress(bar.show))...)
		if err != nil {
			return err
		}
		if err := signed.Ready(cmd.Context()); err != nil {
			return err
		}
		report, err := signed.Sync(cmd.Context())
		bar.clear()
		if err != nil {
			err = fmt.Errorf("%w\nThe sync did not finish: the next one continues it", err)
			if report.Envelopes == 0 {
				return err
			}
		}
		if report.First {
			defer noteOlderEnvelopes(cmd)
		}
		summary := fmt.Sprintf("Looked at %s (%d open) and fetched %s.", count(report.Envelopes, "envelope"), report.Open, count(report.Files, "file"))
		if report.Rehashed > 0 {
			summary = fmt.Sprintf("%s Hashed %s again.", summary, count(report.Rehashed, "stored envelope"))
		}
		return errors.Join(showReport(cmd, args[0], report, summary), err)
	}
	return cmd
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check ARCHIVE",
		Short:   "Hash every stored file again; needs no credentials",
		Example: "  bbsign archive check ./signed",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return checkAndShow(cmd, args[0]) },
	}
	jsonFlag(cmd)
	return cmd
}

func checkAndShow(cmd *cobra.Command, place string) error {
	report, err := check(cmd.Context(), place)
	if err != nil {
		return err
	}
	return showReport(cmd, place, report, fmt.Sprintf("Checked %s and found %s intact.", count(report.Envelopes, "envelope"), count(report.Files, "file")))
}

func check(ctx context.Context, place string) (report archive.Report, err error) {
	err = readArchive(ctx, place, "Checking", func(signed *archive.Archive) error {
		if report, err = signed.Check(ctx); err == nil && report.Envelopes == 0 {
			return noArchive(place)
		}
		return err
	})
	return report, err
}

// readArchive gives read an archive that needs no credentials, and shows its progress.
func readArchive(ctx context.Context, place, label string, read func(*archive.Archive) error) error {
	bar := &progress{label: label}
	defer bar.clear()
	signed, err := quietArchive(ctx, nil, place, archive.WithProgress(bar.show))
	if err != nil {
		return err
	}
	if err = read(signed); errors.Is(err, fs.ErrNotExist) { // such as a volume that is not mounted
		return noArchive(place)
	}
	return err
}

func noArchive(place string) error {
	return fmt.Errorf("%q is missing or holds no envelopes: check the path, or fill it with 'bbsign archive sync'", place)
}

func forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget ARCHIVE ID...",
		Short: "Stop asking after an envelope; removes no document",
		Long: `Make sync and check stop reporting an envelope that bb-sign does not find, or whose
folder you have removed. It removes no document, and needs no credentials.`,
		Example: "  bbsign archive forget ./signed 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ids, err := parseEnvelopeIDs(args[1:])
			if err != nil {
				return err
			}
			signed, err := quietArchive(cmd.Context(), nil, args[0])
			if err != nil {
				return err
			}
			var faults []error
			for _, id := range ids {
				faults = append(faults, forget(cmd, signed, args[0], id))
			}
			return errors.Join(faults...)
		},
	}
}

func forget(cmd *cobra.Command, signed *archive.Archive, place, id string) error {
	if known, err := signed.Knows(cmd.Context(), id); err != nil {
		return err
	} else if !known {
		return fmt.Errorf("%q knows no envelope %s, so nothing was forgotten: check the path and the id", place, id)
	}
	if err := signed.Forget(cmd.Context(), id); err != nil {
		return err
	}
	hasFolder, err := signed.Knows(cmd.Context(), id)
	if hasFolder {
		note(cmd, id+" still has its folder, so the next sync finds it again.")
	} else if err == nil {
		note(cmd, "Forgot "+id+".")
	}
	return err
}

// archiveFlags gives cmd a --verify-by-file flag, and returns what makes options of it.
func archiveFlags(cmd *cobra.Command) func() []archive.Option {
	verify := cmd.Flags().Bool("verify-by-file", false, "have bb-sign confirm the files that no event gave a hash for, ten a minute")
	return func() []archive.Option {
		if *verify {
			return []archive.Option{archive.WithVerifyByFile()}
		}
		return nil
	}
}

// quietArchive returns an archive that logs nothing, since the command prints its report.
func quietArchive(ctx context.Context, c *client.Client, place string, opts ...archive.Option) (*archive.Archive, error) {
	store, err := openStore(ctx, place)
	if err != nil {
		return nil, err
	}
	return archive.New(c, store, append(opts, archive.WithLogger(slog.New(slog.DiscardHandler)))...), nil
}
