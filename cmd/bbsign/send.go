package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// transfersAtOnce is how many files of an envelope go up or down together.
const transfersAtOnce = 4

type sending struct {
	order
	workspace, fromDraft string
	draft, dryRun        bool
	api                  *connector
}

func sendCommand() *cobra.Command {
	var s sending
	cmd := &cobra.Command{
		Use:   "send FILE.pdf... --signer 'NAME <EMAIL>'...",
		Short: "Upload PDFs, create an envelope and send it",
		Long: `Upload PDFs, create an envelope and send it, and print its id. bb-sign bills every
envelope, drafts included, so the files and signers are checked first.`,
		Example: `  bbsign envelopes send lease.pdf annex.pdf --signer 'Ana Ruiz <ana@example.com>'
  bbsign envelopes send --from-draft 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44`,
		Args: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) != cmd.Flags().Changed("from-draft") {
				return errors.New("give either the PDFs to send or --from-draft")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"pdf", "PDF"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if s.files = args; len(args) == 0 {
				return s.resume(cmd)
			}
			return s.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&s.fromDraft, "from-draft", "", "send the draft with this `ID`, and create nothing")
	flags.StringArrayVar(&s.signers, "signer", nil, "a `SIGNER`, as 'Ana Ruiz <ana@example.com>' (repeatable)")
	flags.StringVar(&s.title, "title", "", "the envelope's `TITLE` (default the first file's name)")
	flags.StringVar(&s.message, "message", "", "a `TEXT` for the signers")
	flags.StringArrayVar(&s.labels, "label", nil, "a label, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&s.expires, "expires", "", "the last `DATE` on which it can be signed")
	flags.StringVar(&s.workspace, "workspace", "", "the workspace's `NAME` or id")
	flags.BoolVar(&s.sequential, "sequential", false, "have the signers sign in the order given")
	flags.BoolVar(&s.otp, "otp", false, "require a one-time code from each signer")
	flags.BoolVar(&s.draft, "draft", false, "create the envelope but do not send it")
	flags.BoolVar(&s.dryRun, "dry-run", false, "only check the input; call nothing")
	for _, name := range []string{"signer", "title", "message", "label", "expires", "workspace", "sequential", "otp", "draft", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive("from-draft", name)
	}
	s.api = connectorFlags(cmd)
	jsonFlag(cmd)
	return cmd
}

func (s *sending) run(cmd *cobra.Command) error {
	req, err := s.request()
	if err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	if cmd.Flags().Changed("otp") { // otherwise bb-sign's default holds
		req.OTPRequired = &s.otp
	}
	if s.dryRun {
		return show(cmd, req, row(fmt.Sprintf("Would send %q, with %s, to %s.", req.Title, count(len(s.files), "file"), count(len(req.Signers), "signer"))))
	}
	c, err := s.api.connect(cmd.Context())
	if err != nil {
		return err
	}
	if req.WorkspaceID, err = findWorkspace(cmd.Context(), c, s.workspace); err != nil {
		return err
	}
	if req.DocumentIDs, err = uploadAll(cmd.Context(), c, s.files); err != nil {
		return fmt.Errorf("%w\nNo envelope was created, so it is safe to run the command again", err)
	}
	e, err := c.CreateEnvelope(cmd.Context(), req)
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown):
		return fmt.Errorf("%w\nNothing was sent, but a draft titled %q may exist and be billed. Look for it with: bbsign envelopes list --status draft\n"+
			"If it is there, send it with: bbsign envelopes send --from-draft ID\nIf not, run this command again", err, req.Title)
	case err != nil:
		return fmt.Errorf("%w\nNo envelope was created", err)
	case s.draft:
		return showStatus(cmd, e.ID, e.Status)
	}
	if err := sendDraft(cmd, c, e.ID); errors.Is(err, errNotSent) {
		return fmt.Errorf("%w\nEnvelope %s exists as a draft, and running this command again would bill another. Send it with: bbsign envelopes send --from-draft %[2]s", err, e.ID)
	} else if err != nil {
		return err
	}
	return nil
}

func (s *sending) resume(cmd *cobra.Command) error {
	id, err := parseEnvelopeID(s.fromDraft)
	if err != nil {
		return err
	}
	c, err := s.api.connect(cmd.Context())
	if err != nil {
		return err
	}
	return sendDraft(cmd, c, id)
}

var errNotSent = errors.New("not sent")

func sendDraft(cmd *cobra.Command, c *client.Client, id string) error {
	_, err := c.SendEnvelope(cmd.Context(), id) // the result has the signers' tokens
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown):
		return fmt.Errorf("%w\nEnvelope %s exists and may have been sent, so do not create another. See its status with: bbsign envelopes get %[2]s\n"+
			"If it is still a draft, send it with: bbsign envelopes send --from-draft %[2]s", err, id)
	case err != nil:
		return fmt.Errorf("%w: %w", errNotSent, err)
	}
	return showStatus(cmd, id, events.EnvelopeStatusSent)
}

// uploadAll returns the documents' ids in the order of the paths.
func uploadAll(ctx context.Context, c *client.Client, paths []string) ([]string, error) {
	ids := make([]string, len(paths))
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(transfersAtOnce)
	for i, path := range paths {
		uploads.Go(func() error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }() // it was only read
			document, err := c.UploadDocument(ctx, filepath.Base(path), file)
			if err != nil {
				return fmt.Errorf("uploading %q: %w", path, err)
			}
			ids[i] = document.ID
			return nil
		})
	}
	return ids, uploads.Wait()
}
