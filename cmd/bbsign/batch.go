package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/sheet"
)

type batch struct {
	sendingFlags
	worksheet string
	yes       bool

	account *account // nil in a dry run with no credentials
	rows    []*batchRow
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
	b.register(cmd)
	return cmd
}

func (b *batch) run(ctx context.Context, cmd *cobra.Command, path string) (err error) {
	if b.rows, err = interruptible(ctx, func() ([]*batchRow, error) { return readBatch(path, b.worksheet) }); err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	if b.dryRun && os.Getenv("BBSIGN_CLIENT_ID") == "" {
		note(cmd, "BBSIGN_CLIENT_ID is not set, so workspaces and what was sent before are not checked.")
	} else if b.account, err = b.open(ctx); err != nil {
		return err
	}
	if err := b.check(ctx); err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	before := b.count(rowSentBefore)
	billed := len(b.rows) - before
	note(cmd, fmt.Sprintf("This bills %s. Of the sheet's %s, %d had one already.", count(billed, "envelope"), count(len(b.rows), "row"), before))
	if b.dryRun {
		return b.show(cmd)
	}
	if billed > 0 && !b.yes {
		if err := askToSend(ctx, cmd); err != nil {
			return err
		}
	}
	stopped := sendRows(ctx, b.account.sender, b.rows)
	sent, before := b.count(rowSent), b.count(rowSentBefore)
	err = b.show(cmd)
	note(cmd, fmt.Sprintf("%d sent, %d sent before.", sent, before))
	if left := len(b.rows) - sent - before; left > 0 {
		err = errors.Join(err, stopped, fmt.Errorf("%s left", count(left, "row")))
	}
	if err != nil {
		return fmt.Errorf("%w\nRun the same command again to finish: it bills nothing twice", err)
	}
	return nil
}

func askToSend(ctx context.Context, cmd *cobra.Command) error {
	fmt.Fprint(cmd.ErrOrStderr(), "Send? [y/N] ")
	answer, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(cmd.InOrStdin()).ReadString('\n') })
	if err != nil {
		note(cmd, "")
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was sent: answer yes, or pass --yes")
	}
	return nil
}

func (b *batch) count(result rowResult) (n int) {
	for _, r := range b.rows {
		if r.Result == result {
			n++
		}
	}
	return n
}

func (b *batch) show(cmd *cobra.Command) error {
	table := [][]string{row("ROW", "KEY", "RESULT", "ID", "STATUS")}
	for _, r := range b.rows {
		table = append(table, row(fmt.Sprint(r.Row), r.Key, string(r.Result), cmp.Or(r.ID, "-"), cmp.Or(r.Error, string(r.Status), "-")))
	}
	return show(cmd, b.rows, table...)
}
