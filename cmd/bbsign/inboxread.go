package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
)

// inboxEvent is an event as --json prints it. Only "show" gives it a body.
type inboxEvent struct {
	ID         string      `json:"id"`
	Tenant     string      `json:"tenant,omitempty"`
	Type       events.Type `json:"type"`
	EnvelopeID string      `json:"envelopeId,omitempty"`
	State      inbox.State `json:"state"`
	Attempts   int         `json:"attempts"`
	LastError  string      `json:"lastError,omitempty"`
	ReceivedAt time.Time   `json:"receivedAt"`
	NextRun    time.Time   `json:"nextRun,omitzero"`
	EndedAt    time.Time   `json:"endedAt,omitzero"`
	Body       string      `json:"body,omitempty"`
}

func withoutBody(e inbox.Entry) inboxEvent {
	return inboxEvent{e.EventID, e.Tenant, e.Type, e.EnvelopeID, e.State, e.Attempts, e.LastError, e.ReceivedAt, e.NextRun, e.EndedAt, ""}
}

func inboxTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format(time.DateTime)
}

func inboxStatsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats STORE",
		Short:   "Count the events in each state",
		Example: "  bbsign inbox stats /data/inbox.db --json",
		Args:    cobra.ExactArgs(1),
		RunE:    withAdmin(showInboxStats),
	}
	jsonFlag(cmd)
	return cmd
}

func showInboxStats(cmd *cobra.Command, admin *inbox.Admin, _ []string) error {
	s, err := admin.Stats(cmd.Context())
	if err != nil {
		return err
	}
	counts := map[inbox.State]int{
		inbox.Waiting: s.Waiting - s.Retrying, inbox.Retrying: s.Retrying, inbox.Running: s.Running, inbox.Failed: s.Failed, inbox.Finished: s.Finished,
	}
	type depth struct {
		Events        int   `json:"events"`
		OldestSeconds int64 `json:"oldestSeconds"`
	}
	depths, table := map[inbox.State]depth{}, [][]string{row("STATE", "EVENTS", "OLDEST")}
	for _, state := range inbox.States() {
		age, ageText := time.Duration(0), "-"
		for oldest, err := range admin.List(cmd.Context(), inbox.Filter{State: state}) {
			if err != nil {
				return err
			}
			age = max(time.Since(oldest.ReceivedAt), 0).Round(time.Second)
			ageText = age.String()
			break
		}
		depths[state] = depth{counts[state], int64(age.Seconds())}
		table = append(table, row(string(state), strconv.Itoa(counts[state]), ageText))
	}
	return show(cmd, depths, table...)
}

func inboxListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list STORE",
		Short: "List events, oldest first, without their bodies",
		Example: `  bbsign inbox list /data/inbox.db --state retrying
  bbsign inbox list env:DATABASE_URL --tenant north --from 2027-01-01 --all --json`,
		Args: cobra.ExactArgs(1),
	}
	flags := inboxFilterFlags(cmd)
	limit, all := cmd.Flags().Int("limit", 50, "list at most `N`"), cmd.Flags().Bool("all", false, "list every match")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	jsonFlag(cmd)
	cmd.RunE = withAdmin(func(cmd *cobra.Command, admin *inbox.Admin, _ []string) error {
		filter, err := flags.parse()
		if err != nil {
			return err
		}
		if *limit < 1 {
			return errors.New("--limit must be at least 1: for no limit, pass --all")
		}
		listed, table := []inboxEvent{}, [][]string{row("ID", "TENANT", "TYPE", "ENVELOPE", "STATE", "ATTEMPTS", "RECEIVED", "NEXT RUN", "LAST ERROR")}
		for e, err := range flags.list(admin, filter) {
			if err != nil {
				return err
			}
			if !*all && len(listed) == *limit {
				defer note(cmd, fmt.Sprintf("These are the oldest %d: pass --all or a larger --limit for more.", *limit))
				break
			}
			firstLine, _, _ := strings.Cut(e.LastError, "\n")
			listed = append(listed, withoutBody(e))
			table = append(table, row(e.EventID, cmp.Or(e.Tenant, "-"), string(e.Type), cmp.Or(e.EnvelopeID, "-"), string(e.State),
				strconv.Itoa(e.Attempts), inboxTime(e.ReceivedAt), inboxTime(e.NextRun), fmt.Sprintf("%.100s", cmp.Or(firstLine, "-"))))
		}
		return show(cmd, listed, table...)
	})
	return cmd
}

func inboxShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show STORE EVENT-ID",
		Short:   "Show one event, with its whole error and its body, which holds personal data",
		Example: "  bbsign inbox show /data/inbox.db 6b4cb242-4a23-4596-a217-beaddbc496cb",
		Args:    cobra.ExactArgs(2),
	}
	flags := inboxTenantFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = withAdmin(func(cmd *cobra.Command, admin *inbox.Admin, ids []string) error {
		e, err := flags.one(admin, inbox.Filter{Tenant: flags.tenant}, ids[0])
		if err != nil {
			return err
		}
		whole := withoutBody(e)
		whole.Body = string(e.Raw)
		table := [][]string{
			row("ID", e.EventID), row("Tenant", cmp.Or(e.Tenant, "-")), row("Type", string(e.Type)), row("Envelope", cmp.Or(e.EnvelopeID, "-")),
			row("State", string(e.State)), row("Attempts", strconv.Itoa(e.Attempts)),
			row("Received", inboxTime(e.ReceivedAt)), row("Next run", inboxTime(e.NextRun)), row("Ended", inboxTime(e.EndedAt)),
		}
		for _, text := range [][2]string{{"Last error", cmp.Or(e.LastError, "-")}, {"Body", whole.Body}} {
			label := text[0]
			for line := range strings.Lines(strings.ReplaceAll(text[1], "\t", "    ")) {
				table, label = append(table, row(label, strings.TrimRight(line, "\r\n"))), ""
			}
		}
		return show(cmd, whole, table...)
	})
	return cmd
}
