package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/terminal"
)

func jsonFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print the result as JSON")
}

// show prints a command's result: value with --json, and otherwise the table.
func show[T any](cmd *cobra.Command, value T, table ...[]string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return terminal.JSON(cmd.OutOrStdout(), value)
	}
	return terminal.Table(cmd.OutOrStdout(), table)
}

func row(cells ...string) []string { return cells }

// note tells the user something that is not a result.
func note(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), terminal.Line(text))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func localTime(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04")
}
