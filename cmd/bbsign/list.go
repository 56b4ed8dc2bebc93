package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

var statuses = []events.EnvelopeStatus{
	events.EnvelopeStatusDraft, events.EnvelopeStatusSent, events.EnvelopeStatusInProgress,
	events.EnvelopeStatusCompleted, events.EnvelopeStatusCancelled, events.EnvelopeStatusExpired,
}

type listing struct {
	status, title, from, to, workspace string
	limit                              int
	all                                bool
	api                                *connector
}

func listCommand() *cobra.Command {
	var l listing
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List envelopes, newest first",
		Example: `  bbsign envelopes list --status completed --from 2027-01-01
  bbsign envelopes list --all --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return l.run(cmd) },
	}
	cmd.Flags().StringVar(&l.status, "status", "", "only this `STATUS`: "+strings.Join(names(statuses), ", "))
	cmd.Flags().StringVar(&l.title, "title", "", "only titles that match this `TEXT`")
	cmd.Flags().StringVar(&l.from, "from", "", "only those created on or after this `DATE`")
	cmd.Flags().StringVar(&l.to, "to", "", "only those created on or before this `DATE`")
	cmd.Flags().StringVar(&l.workspace, "workspace", "", "only the workspace with this `NAME` or id")
	cmd.Flags().IntVar(&l.limit, "limit", 50, "list at most `N`")
	cmd.Flags().BoolVar(&l.all, "all", false, "list every match")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(names(statuses), cobra.ShellCompDirectiveNoFileComp)))
	l.api = connectorFlags(cmd)
	jsonFlag(cmd)
	return cmd
}

func (l *listing) run(cmd *cobra.Command) error {
	params, err := l.params()
	if err != nil {
		return err
	}
	c, err := l.api.connect(cmd.Context())
	if err != nil {
		return err
	}
	if params.WorkspaceID, err = findWorkspace(cmd.Context(), c, l.workspace); err != nil {
		return err
	}
	envelopes, table := []client.Envelope{}, [][]string{row("ID", "STATUS", "SIGNED", "CREATED", "TITLE")}
	var unreadable []error
	since, cut := params.FromDate, false // how far back the list goes, and whether --limit ended it
	for e, err := range c.AllEnvelopes(cmd.Context(), params) {
		if errors.As(err, new(*client.UnreadableError)) {
			unreadable = append(unreadable, err)
			continue
		} else if err != nil {
			return err
		}
		if cut = !l.all && len(envelopes) == l.limit; cut {
			since = &envelopes[l.limit-1].CreatedAt
			break
		}
		envelopes = append(envelopes, e)
		table = append(table, row(e.ID, string(e.Status), signedSoFar(e.Signers), localTime(&e.CreatedAt), e.Title))
	}
	err = show(cmd, envelopes, table...)
	if cut {
		note(cmd, fmt.Sprintf("These are the newest %d: pass --all or a larger --limit for more.", l.limit))
	}
	if (params.Status == "" || params.Status.Final()) && (since == nil || time.Since(*since) > listedFor) {
		noteOlderEnvelopes(cmd)
	}
	return errors.Join(append(unreadable, err)...)
}

// listedFor is how long after its creation a closed envelope is sure to be in the list.
const listedFor = 30 * 24 * time.Hour

func noteOlderEnvelopes(cmd *cobra.Command) {
	note(cmd, "Closed envelopes older than 30 days may be missing, because bb-sign very likely drops them from its list.")
	note(cmd, "Take their ids from your records or its web app, and pass them to 'bbsign envelopes get', 'envelopes download' or 'archive repair'.")
}

func (l *listing) params() (p client.ListEnvelopesParams, err error) {
	if l.limit < 1 {
		return p, errors.New("--limit must be at least 1: for no limit, pass --all")
	}
	if l.status != "" {
		if p.Status, err = choose("a status", l.status, statuses); err != nil {
			return p, err
		}
	}
	if p.FromDate, err = parseTime("--from", l.from, startOfDay); err != nil {
		return p, err
	}
	if p.ToDate, err = parseTime("--to", l.to, endOfDay); err != nil {
		return p, err
	}
	if p.FromDate != nil && p.ToDate != nil && p.ToDate.Before(*p.FromDate) {
		return p, errors.New("--to is before --from")
	}
	p.Title = strings.TrimSpace(l.title)
	return p, nil
}

func signedSoFar(signers []client.Signer) string {
	signed := 0
	for _, s := range signers {
		if s.Status == events.SignerStatusSigned {
			signed++
		}
	}
	return fmt.Sprint(signed, "/", len(signers))
}
