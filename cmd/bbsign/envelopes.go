package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func envelopesCommand() *cobra.Command {
	return group("envelopes", "List, show, send, cancel and download envelopes",
		listCommand(), getCommand(), sendCommand(), batchCommand(), pendingCommand(), cancelCommand(), downloadCommand())
}

// withEnvelope makes cmd a command whose one argument is an envelope's id.
func withEnvelope(cmd *cobra.Command, run func(cmd *cobra.Command, c *client.Client, id string) error) *cobra.Command {
	api := connectorFlags(cmd)
	jsonFlag(cmd)
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := parseEnvelopeID(args[0])
		if err != nil {
			return err
		}
		c, err := api.connect(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd, c, id)
	}
	return cmd
}

func getCommand() *cobra.Command {
	return withEnvelope(&cobra.Command{
		Use:     "get ID",
		Short:   "Show an envelope, its signers and its documents",
		Example: "  bbsign envelopes get 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44 --json",
	}, get)
}

func get(cmd *cobra.Command, c *client.Client, id string) error {
	e, err := c.GetEnvelope(cmd.Context(), id)
	if err != nil {
		return err
	}
	documents, err := c.ListEnvelopeDocuments(cmd.Context(), id)
	if err != nil {
		return err
	}
	for i := range documents {
		documents[i].DownloadURL, documents[i].SignedURL = "", "" // whoever has a link has the file
	}
	return show(cmd, struct {
		*client.Envelope
		Documents []client.Document `json:"documents"`
	}{e, documents}, describe(e, documents)...)
}

func describe(e *client.Envelope, documents []client.Document) [][]string {
	table := [][]string{
		row("Id", e.ID), row("Title", e.Title), row("Status", string(e.Status)), row("Workspace", e.WorkspaceName),
		row("Created", localTime(&e.CreatedAt)), row("Expires", localTime(e.ExpiresAt)), row("Kept until", localTime(&e.Retention.DeletesAt)),
	}
	if e.StampFailure != nil {
		table = append(table, row("Sealing", "failed with "+string(e.StampFailure.Code)+": ask bb-sign's support"))
	}
	for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
		table = append(table, row("Label", key+"="+e.Labels[key]))
	}
	for _, s := range e.Signers {
		table = append(table, row("Signer", s.Name+" <"+s.Email+">", string(s.Status), localTime(s.SignedAt)))
	}
	for _, d := range documents {
		state := "no signed copy"
		if d.Signed != nil {
			state = string(d.Signed.Availability)
		}
		table = append(table, row("Document", d.Filename, state))
	}
	return table
}

func cancelCommand() *cobra.Command {
	return withEnvelope(&cobra.Command{
		Use:     "cancel ID",
		Short:   "Cancel an open envelope, which cannot be undone",
		Example: "  bbsign envelopes cancel 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44",
	}, func(cmd *cobra.Command, c *client.Client, id string) error {
		if err := c.CancelEnvelope(cmd.Context(), id); errors.Is(err, client.ErrOutcomeUnknown) {
			return fmt.Errorf("%w\nSee whether it was cancelled with: bbsign envelopes get %s", err, id)
		} else if err != nil {
			return err
		}
		return showStatus(cmd, id, events.EnvelopeStatusCancelled)
	})
}

// showStatus prints the result of a command that changed an envelope.
func showStatus(cmd *cobra.Command, id string, status events.EnvelopeStatus) error {
	note(cmd, "The envelope is now "+string(status)+".")
	err := show(cmd, struct {
		ID     string                `json:"id"`
		Status events.EnvelopeStatus `json:"status"`
	}{id, status}, row(id))
	if err != nil {
		return fmt.Errorf("%w\nOnly the printing failed. The envelope's id is %s", err, id)
	}
	return nil
}
