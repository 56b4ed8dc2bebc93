package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

func repairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair ARCHIVE [ID... | -]",
		Short: "Fetch missing and altered files again, or store envelopes by id",
		Long: `Fetch again what is missing or altered, while bb-sign still has it, and then check
the archive. With ids, it stores or repairs only those envelopes, which is how to add
the ones that have left bb-sign's list. With -, it reads the ids from standard input.`,
		Example: "  bbsign archive repair ./signed\n  bbsign archive repair ./signed - < ids.txt",
		Args:    cobra.MinimumNArgs(1),
	}
	api, options := connectorFlags(cmd), archiveFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		ids, err := toRepair(cmd, args[0], args[1:])
		if err != nil {
			return err
		}
		signed, err := quietArchive(cmd.Context(), c, args[0], options()...)
		if err != nil {
			return err
		}
		err = saveAll(cmd.Context(), signed, slices.Compact(slices.Sorted(slices.Values(ids))))
		if cmd.Context().Err() != nil || errors.Is(err, client.ErrUnauthorized) {
			return err
		}
		return errors.Join(err, checkAndShow(cmd, args[0]))
	}
	return cmd
}

// toRepair returns the ids that were given, or else those with a problem or a doubtful file.
func toRepair(cmd *cobra.Command, place string, typed []string) (ids []string, err error) {
	if len(typed) == 0 {
		if input, err := os.Stdin.Stat(); err == nil && input.Mode()&fs.ModeCharDevice == 0 {
			note(cmd, "Standard input is not read. To give ids there, end the command with -")
		}
		report, err := check(cmd.Context(), place)
		for _, problem := range append(report.Problems, report.Doubtful...) {
			ids = append(ids, problem.EnvelopeID)
		}
		return ids, err
	}
	if err := requireArchive(cmd.Context(), place); err != nil {
		return nil, err
	}
	if slices.Equal(typed, []string{"-"}) {
		return watchdog.Await(cmd.Context(), func() ([]string, error) { return readIDs(cmd.InOrStdin()) })
	}
	return parseEnvelopeIDs(typed)
}

// requireArchive refuses a mistyped folder or prefix, which Save would create.
func requireArchive(ctx context.Context, place string) error {
	store, err := openStore(ctx, place)
	if err != nil {
		return err
	}
	names, err := store.List(ctx, "")
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(names) == 0 && isBucket(place) {
		return noArchive(place)
	}
	return err
}

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// readIDs reads a list of ids, or a column of them as a spreadsheet or a database saves it.
func readIDs(r io.Reader) (ids []string, _ error) {
	data, err := io.ReadAll(transform.NewReader(r, encoding.BOMOverride(encoding.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"'`, r) }
	first := true
	for i, line := range lineBreak.Split(string(data), -1) {
		fields := strings.FieldsFunc(line, separates)
		heading := first && !strings.ContainsFunc(line, unicode.IsDigit)
		if first = first && len(fields) == 0; heading {
			continue
		}
		onLine, err := parseEnvelopeIDs(fields)
		if err != nil {
			return nil, fmt.Errorf("standard input must hold only ids, but on line %d %w", i+1, err)
		}
		ids = append(ids, onLine...)
	}
	if len(ids) == 0 {
		return nil, errors.New("standard input has no id")
	}
	return ids, nil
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
