package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/spreadsheet"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// An awaitedSigner has not signed an envelope that is open.
type awaitedSigner struct {
	EnvelopeID string              `json:"envelopeId"`
	Title      string              `json:"title"`
	Name       string              `json:"name"`
	Email      string              `json:"email"`
	Status     events.SignerStatus `json:"status"`
	// WaitingSince is zero before the signer's turn.
	WaitingSince        time.Time `json:"waitingSince,omitzero"`
	WaitingHours        int       `json:"waitingHours"`
	LinksMayHaveExpired bool      `json:"linksMayHaveExpired"`
}

func pendingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pending",
		Short: "Show who has not signed, and for how long",
		Long: `Show who has not signed, and for how long, with the oldest envelope first. An envelope
stays open when its links run out, so those older than the default 72 hours are marked.`,
		Example: "  bbsign envelopes pending --csv > pending.csv",
		Args:    cobra.NoArgs,
	}
	workspace := cmd.Flags().String("workspace", "", "only the workspace with this `NAME` or id")
	asCSV := cmd.Flags().Bool("csv", false, "print the result as CSV, for a spreadsheet")
	api := connectorFlags(cmd)
	jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		workspaceID, err := findWorkspace(cmd.Context(), c, *workspace)
		if err != nil {
			return err
		}
		open, unreadable, err := openEnvelopes(cmd.Context(), c, workspaceID)
		if err != nil {
			return err
		}
		signers := awaitedSigners(open, time.Now())
		if *asCSV {
			return errors.Join(showAwaitedCSV(cmd, signers), unreadable)
		}
		return errors.Join(showAwaited(cmd, signers), unreadable)
	}
	return cmd
}

// openEnvelopes returns the oldest first. It asks for the statuses in the order in which
// envelopes pass through them, so that one that moves on meanwhile is not missed.
func openEnvelopes(ctx context.Context, c *client.Client, workspaceID string) (open []client.Envelope, unreadable, _ error) {
	byID := map[string]client.Envelope{}
	for _, status := range []events.EnvelopeStatus{events.EnvelopeStatusSent, events.EnvelopeStatusInProgress} {
		for e, err := range c.AllEnvelopes(ctx, client.ListEnvelopesParams{Status: status, WorkspaceID: workspaceID}) {
			if _, ok := errors.AsType[*client.UnreadableError](err); ok {
				unreadable = errors.Join(unreadable, err)
			} else if err != nil {
				return nil, nil, err
			} else {
				byID[e.ID] = e
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b client.Envelope) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	}), unreadable, nil
}

func awaitedSigners(open []client.Envelope, now time.Time) []awaitedSigner {
	signers := []awaitedSigner{}
	for _, e := range open {
		for _, s := range e.Signers {
			if s.Status == events.SignerStatusSigned {
				continue
			}
			a := awaitedSigner{
				EnvelopeID: e.ID, Title: e.Title, Name: s.Name, Email: s.Email, Status: s.Status,
				LinksMayHaveExpired: now.Sub(e.CreatedAt) > send.DefaultLinkTTL,
			}
			if s.Status != events.SignerStatusPending {
				a.WaitingSince = turnBegan(e, s)
				a.WaitingHours = max(int(now.Sub(a.WaitingSince).Hours()), 0)
			}
			signers = append(signers, a)
		}
	}
	return signers
}

// turnBegan counts from the envelope's creation, since bb-sign does not say when it was sent.
func turnBegan(e client.Envelope, s client.Signer) time.Time {
	began := e.CreatedAt
	for _, earlier := range e.Signers {
		if e.SequentialSigning && earlier.SignOrder < s.SignOrder && earlier.SignedAt != nil && earlier.SignedAt.After(began) {
			began = *earlier.SignedAt
		}
	}
	return began
}

func showAwaited(cmd *cobra.Command, signers []awaitedSigner) error {
	table := [][]string{row("ID", "WAITING", "STATUS", "SIGNER", "TITLE")}
	marked := false
	for _, s := range signers {
		waiting := fmt.Sprintf("%dd %dh", s.WaitingHours/24, s.WaitingHours%24)
		if s.WaitingSince.IsZero() {
			waiting = "later turn"
		}
		if s.LinksMayHaveExpired {
			waiting, marked = waiting+" *", true
		}
		table = append(table, row(s.EnvelopeID, waiting, string(s.Status), s.Name+" <"+s.Email+">", s.Title))
	}
	if marked {
		defer note(cmd, "* Older than 72 hours: unless it was sent with longer links, they have run out. Cancel it, and send it under a new key.")
	}
	return show(cmd, signers, table...)
}

func showAwaitedCSV(cmd *cobra.Command, signers []awaitedSigner) error {
	rows := [][]string{row("envelope_id", "title", "name", "email", "status", "waiting_since", "waiting_hours", "links_may_have_expired")}
	for _, s := range signers {
		since := ""
		if !s.WaitingSince.IsZero() {
			since = localTime(&s.WaitingSince)
		}
		rows = append(rows, row(s.EnvelopeID, s.Title, s.Name, s.Email, string(s.Status), since, strconv.Itoa(s.WaitingHours), strconv.FormatBool(s.LinksMayHaveExpired)))
	}
	var text strings.Builder // the output's guard needs whole characters in each write
	if err := spreadsheet.WriteCSV(&text, rows); err != nil {
		return err
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text.String())
	return err
}
