package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check your credential and this SDK against bb-sign, only by reading",
		Long: `Check your credential, this machine and this SDK against bb-sign.

It only reads: it creates and bills nothing, and adds no line to an audit trail. Its
output holds no personal data, so you can paste it into a bug report.`,
		Example: "  bbsign doctor\n  bbsign doctor --json",
		Args:    cobra.NoArgs,
	}
	archived := cmd.Flags().String("archived", "", "the `ID` of a closed envelope over 31 days old, to learn whether such are listed")
	api := connectorFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *archived != "" {
			if *archived, err = parseEnvelopeID(*archived); err != nil {
				return err
			}
		}
		results := doctor.Run(cmd.Context(), api.connect, *archived)
		return errors.Join(showCheckup(cmd, results), cmd.Context().Err())
	}
	return cmd
}

// showCheckup returns an error if a check has failed.
func showCheckup(cmd *cobra.Command, results []doctor.Result) error {
	build := fmt.Sprintf("bbsign %s, %s, %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	table, failures := [][]string{row("RESULT", "CHECK", "FINDING ("+build+")")}, 0
	for _, r := range results {
		table = append(table, row(string(r.Status), r.Check, r.Finding))
		for _, detail := range r.Details {
			table = append(table, row("", "", "- "+detail))
		}
		if r.Advice != "" {
			table = append(table, row("", "", "To do: "+r.Advice))
		}
		if r.Status == doctor.Failed {
			failures++
		}
	}
	err := show(cmd, struct {
		Build  string          `json:"build"`
		Checks []doctor.Result `json:"checks"`
	}{build, results}, table...)
	if err == nil && failures > 0 {
		err = errors.New(count(failures, "check") + " failed")
	}
	return err
}
