package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/sheet"
	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

type batch struct {
	sendingFlags
	worksheet  string
	yes, again bool

	account *account // nil in a dry run with no credentials
	rows    []*batchRow
	earlier earlierKeys
}

func batchCommand() *cobra.Command {
	var b batch
	cmd := &cobra.Command{
		Use:   "send-batch FILE",
		Short: "Send an envelope for each row of a CSV or xlsx file, exactly once",
		Long: fmt.Sprintf(`Send an envelope for each row of a CSV or xlsx file, of up to %d rows. Every row is
checked before any is billed. Each key is only ever sent once, so it is safe to run the
command again, also with more rows.

The columns are %s.
Paths are relative to the sheet.`, sheet.MaxRows, strings.Replace(columnHelp, ", and", ",\nand", 1)),
		Example: `  bbsign envelopes send-batch leases.xlsx --dry-run
  bbsign envelopes send-batch leases.csv --yes --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"csv", "xlsx"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := outliveTerminal(cmd.Context())
			defer stop()
			return b.run(ctx, cmd, args[0])
		},
	}
	cmd.Flags().BoolVarP(&b.yes, "yes", "y", false, "do not ask before billing")
	cmd.Flags().StringVar(&b.worksheet, "worksheet", "", "the worksheet's `NAME`, if several hold a table")
	cmd.Flags().BoolVar(&b.again, "again", false, "also send contracts that were sent before under other keys")
	b.register(cmd)
	return cmd
}

func (b *batch) run(ctx context.Context, cmd *cobra.Command, path string) (err error) {
	if b.rows, err = watchdog.Await(ctx, func() ([]*batchRow, error) { return readBatch(path, b.worksheet) }); err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	if !b.offline(cmd) {
		if b.account, err = b.open(ctx); err != nil {
			return err
		}
		if b.earlier, err = b.account.readEarlierKeys(); err != nil {
			return err
		}
	}
	if err := b.check(ctx); err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	// Pending rows go last, since they may wait minutes for a lost create.
	work := slices.Concat(b.with(rowDraft), b.with(rowNotSent), b.with(rowPending))
	drafts := len(b.with(rowDraft))
	plan := "This bills " + count(len(work)-drafts, "envelope")
	if drafts > 0 {
		plan += ", and sends " + count(drafts, "draft") + " that an earlier run left"
	}
	note(cmd, fmt.Sprintf("%s. Of the sheet's %s, %d had one already.", plan, count(len(b.rows), "row"), len(b.rows)-len(work)+drafts))
	if b.dryRun {
		return b.show(cmd)
	}
	if len(work) > 0 && !b.yes {
		if err := askToSend(ctx, cmd); err != nil {
			return err
		}
	}
	digests := map[string][]byte{}
	for _, r := range b.with(rowNotSent) {
		digests[r.Key] = r.digest
	}
	if err := b.account.noteKeys(digests); err != nil {
		return err
	}
	stopped := sendRows(ctx, b.account.sender, work)
	err = b.show(cmd)
	sent, before, cancelled := len(b.with(rowSent)), len(b.with(rowSentBefore)), len(b.with(rowCancelled))
	note(cmd, fmt.Sprintf("%d sent, %d sent before, %d cancelled.", sent, before, cancelled))
	if left := len(b.rows) - sent - before - cancelled; left > 0 {
		err = errors.Join(err, stopped, fmt.Errorf("%s left", count(left, "row")))
	}
	if err != nil {
		return fmt.Errorf("%w\nRun the same command again to finish: it bills nothing twice", err)
	}
	return nil
}

func askToSend(ctx context.Context, cmd *cobra.Command) error {
	fmt.Fprint(cmd.ErrOrStderr(), "Send? [y/N] ")
	answer, err := watchdog.Await(ctx, func() (string, error) { return bufio.NewReader(cmd.InOrStdin()).ReadString('\n') })
	if err != nil {
		note(cmd, "")
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was sent: answer yes, or pass --yes")
	}
	return nil
}

func (b *batch) with(result rowResult) []*batchRow {
	return slices.DeleteFunc(slices.Clone(b.rows), func(r *batchRow) bool { return r.Result != result })
}

func (b *batch) show(cmd *cobra.Command) error {
	table := [][]string{row("ROW", "KEY", "RESULT", "ID", "STATUS", "NOTE")}
	for _, r := range b.rows {
		table = append(table, row(fmt.Sprint(r.Row), r.Key, string(r.Result), cmp.Or(r.ID, "-"), cmp.Or(string(r.Status), "-"),
			cmp.Or(strings.ReplaceAll(r.Error, "\n", "; "), r.Note, "-")))
	}
	return show(cmd, b.rows, table...)
}
