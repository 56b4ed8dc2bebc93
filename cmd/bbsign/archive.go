package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func archiveCommand() *cobra.Command {
	return group("archive", "Keep signed documents in a folder, and check them",
		syncCommand(), checkCommand(), repairCommand(), forgetCommand())
}

func syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Store every completed envelope that the folder lacks",
		Long: `Store the signed PDFs and the evidence of every completed envelope that the folder
lacks. A run that is stopped or fails in part is continued by the next.`,
		Example: "  bbsign archive sync ./signed",
		Args:    cobra.ExactArgs(1),
	}
	api, options := connectorFlags(cmd), archiveFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		if err := makeWritable(args[0]); err != nil {
			return err
		}
		bar := &progress{label: "Syncing"}
		report, err := openArchive(c, args[0], append(options(), archive.WithProgress(bar.show))...).Sync(cmd.Context())
		bar.clear()
		if err != nil {
			err = fmt.Errorf("%w\nThe sync did not finish: the next one continues it", err)
			if report.Envelopes == 0 {
				return err
			}
		}
		summary := fmt.Sprintf("Looked at %s (%d open) and fetched %s.", count(report.Envelopes, "envelope"), report.Open, count(report.Files, "file"))
		return errors.Join(showReport(cmd, args[0], report, summary), err)
	}
	return cmd
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check DIR",
		Short:   "Hash every stored file again; needs no credentials",
		Example: "  bbsign archive check ./signed",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return checkAndShow(cmd, args[0]) },
	}
	jsonFlag(cmd)
	return cmd
}

func checkAndShow(cmd *cobra.Command, dir string) error {
	report, err := check(cmd.Context(), dir)
	if err != nil {
		return err
	}
	return showReport(cmd, dir, report, fmt.Sprintf("Checked %s and found %s intact.", count(report.Envelopes, "envelope"), count(report.Files, "file")))
}

func check(ctx context.Context, dir string) (archive.Report, error) {
	bar := &progress{label: "Checking"}
	defer bar.clear()
	report, err := openArchive(nil, dir, archive.WithProgress(bar.show)).Check(ctx)
	if errors.Is(err, fs.ErrNotExist) || err == nil && report.Envelopes == 0 { // such as a volume that is not mounted
		err = fmt.Errorf("%q is missing or holds no envelopes, so nothing was checked: check the path, or fill it with 'bbsign archive sync'", dir)
	}
	return report, err
}

func repairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair DIR [ID...]",
		Short: "Fetch missing and altered files again",
		Long: `Fetch again what is missing or altered, while bb-sign still has it, and then check
the archive. With ids, it stores or repairs only those envelopes.`,
		Example: "  bbsign archive repair ./signed",
		Args:    cobra.MinimumNArgs(1),
	}
	api, options := connectorFlags(cmd), archiveFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		ids, err := toRepair(cmd.Context(), args[0], args[1:])
		if err != nil {
			return err
		}
		err = saveAll(cmd.Context(), openArchive(c, args[0], options()...), ids)
		if cmd.Context().Err() != nil || errors.Is(err, client.ErrUnauthorized) {
			return err
		}
		return errors.Join(err, checkAndShow(cmd, args[0]))
	}
	return cmd
}

// toRepair returns the ids that were typed, or else those with a problem.
func toRepair(ctx context.Context, dir string, typed []string) (ids []string, err error) {
	if len(typed) > 0 {
		ids, err = parseEnvelopeIDs(typed)
		return ids, errors.Join(requireFolder(dir), err)
	}
	report, err := check(ctx, dir)
	for _, problem := range report.Problems {
		ids = append(ids, problem.EnvelopeID)
	}
	return slices.Compact(ids), err
}

// saveAll goes on past an envelope that fails, unless the others would fail too.
func saveAll(ctx context.Context, signed *archive.Archive, ids []string) error {
	faults := make([]error, len(ids))
	saves, ctx := errgroup.WithContext(ctx)
	saves.SetLimit(archive.DefaultConcurrency)
	for i, id := range ids {
		saves.Go(func() error {
			if _, faults[i] = signed.Save(ctx, id); errors.Is(faults[i], client.ErrUnauthorized) {
				return faults[i]
			}
			return context.Cause(ctx)
		})
	}
	return cmp.Or(saves.Wait(), errors.Join(faults...))
}

func forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget DIR ID...",
		Short: "Stop asking after an envelope; removes no document",
		Long: `Make sync and check stop reporting an envelope that bb-sign does not find, or whose
folder you have removed. It removes no document, and needs no credentials.`,
		Example: "  bbsign archive forget ./signed 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ids, err := parseEnvelopeIDs(args[1:])
			if err := errors.Join(requireFolder(args[0]), err); err != nil {
				return err
			}
			for _, id := range ids {
				if err := openArchive(nil, args[0]).Forget(cmd.Context(), id); err != nil {
					return err
				}
				note(cmd, "Forgot "+id+".")
			}
			return nil
		},
	}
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

// openArchive returns an archive that logs nothing, since the command prints its report.
func openArchive(c *client.Client, dir string, opts ...archive.Option) *archive.Archive {
	return archive.New(c, archive.Dir(dir), append(opts, archive.WithLogger(slog.New(slog.DiscardHandler)))...)
}

// requireFolder refuses a mistyped path, which Save would create and Forget would accept.
func requireFolder(dir string) error {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file")
	}
	if err != nil {
		return fmt.Errorf("there is no archive folder at %q: %w", dir, err)
	}
	return nil
}

// makeWritable creates the archive's folder, and proves that it can be written to.
func makeWritable(dir string) error {
	store, probe := archive.Dir(dir), ".probe-"+rand.Text()
	err := store.Put(context.Background(), probe, strings.NewReader(""))
	if err == nil {
		err = store.Delete(context.Background(), probe)
	}
	if err != nil {
		return fmt.Errorf("the archive folder %q cannot be written to: %w", dir, err)
	}
	return nil
}
