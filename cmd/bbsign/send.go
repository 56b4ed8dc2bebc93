package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

type sending struct {
	sendingFlags
	signers, labels                  []string
	title, message, expires, linkTTL string
	key, workspace, fromDraft        string
	sequential, otp, draft           bool
}

func sendCommand() *cobra.Command {
	var s sending
	cmd := &cobra.Command{
		Use:   "send FILE.pdf... --signer 'NAME <EMAIL>'...",
		Short: "Send PDFs for signature, exactly once",
		Long: `Send PDFs for signature, and print the envelope's id. If the command fails or is stopped,
run it again: it carries on, and bills no second envelope. With --key, that also holds
after it has succeeded.`,
		Example: `  bbsign envelopes send lease.pdf annex.pdf --signer 'Ana Ruiz <ana@example.com>' --key lease-1042
  bbsign envelopes send --from-draft 3f8c1f0e-6b1d-4c57-9a53-0d6c7a1e2b44`,
		Args: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) != cmd.Flags().Changed("from-draft") {
				return errors.New("give either the PDFs to send or --from-draft")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"pdf", "PDF"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := outliveTerminal(cmd.Context())
			defer stop()
			if len(args) == 0 {
				return s.sendDraft(ctx, cmd)
			}
			return s.run(ctx, cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&s.fromDraft, "from-draft", "", "send the draft with this `ID`, and create nothing")
	flags.StringArrayVar(&s.signers, "signer", nil, "a `SIGNER`, as 'Ana Ruiz <ana@example.com>' (repeatable)")
	flags.StringVar(&s.key, "key", "", "your own `NAME` for this contract, under which it is only ever sent once")
	flags.StringVar(&s.title, "title", "", "the envelope's `TITLE` (default the first file's name)")
	flags.StringVar(&s.message, "message", "", "a `TEXT` to keep with the envelope; signers may not see it")
	flags.StringArrayVar(&s.labels, "label", nil, "a label, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&s.expires, "expires", "", "the last `DATE` on which it can be signed")
	flags.StringVar(&s.linkTTL, "link-ttl", "", "the `TIME` that links work, as 48h or 14d (default until --expires, or else 72h)")
	flags.StringVar(&s.workspace, "workspace", "", "the workspace's `NAME` or id")
	flags.BoolVar(&s.sequential, "sequential", false, "have the signers sign in the order given")
	flags.BoolVar(&s.otp, "otp", false, "require a one-time code from each signer")
	flags.BoolVar(&s.draft, "draft", false, "create the envelope but do not send it")
	s.register(cmd)
	for _, name := range []string{"signer", "key", "title", "message", "label", "expires", "link-ttl", "workspace", "sequential", "otp", "draft", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive("from-draft", name)
	}
	return cmd
}

func (s *sending) run(ctx context.Context, cmd *cobra.Command, paths []string) error {
	o, badFlags := s.order(cmd, paths)
	req, badContract := withContract(o, func(c send.Contract) (client.CreateEnvelopeRequest, error) {
		if s.key != "" && c.Expires.Before(time.Now()) {
			c.Expires = time.Time{} // one in the past is right if the key was sent, which the ledger knows
		}
		return c.Preview()
	})
	if err := errors.Join(badFlags, badContract); err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	would := fmt.Sprintf("Would send %q, with %s, to %s.", req.Title, count(len(paths), "file"), count(len(req.Signers), "signer"))
	if s.dryRun && s.key+s.workspace == "" || s.offline(cmd) {
		return show(cmd, req, row(would))
	}
	a, err := s.open(ctx)
	if err != nil {
		return err
	}
	if o.contract.WorkspaceID, err = pickWorkspace(a.workspaces, s.workspace); err != nil {
		return err
	}
	if !s.dryRun {
		return s.send(ctx, cmd, a, o)
	}
	if s.key != "" {
		id, err := withContract(o, func(c send.Contract) (string, error) {
			id, err := a.sender.Check(ctx, parseKey(s.key), c)
			if id != "" && err == nil {
				_, err = a.sender.Draft(ctx, parseKey(s.key), c) // which only checks an envelope that exists
			}
			return id, err
		})
		if err != nil {
			return err
		} else if id != "" {
			would = "Would bill nothing: the key has the envelope " + id + "."
		}
	}
	req.WorkspaceID = o.contract.WorkspaceID
	return show(cmd, req, row(would))
}

func (s *sending) send(ctx context.Context, cmd *cobra.Command, a *account, o *order) error {
	key, release := parseKey(s.key), func() error { return nil }
	e, err := withContract(o, func(c send.Contract) (*client.Envelope, error) {
		title, digest, err := identify(c)
		if err != nil {
			return nil, err
		}
		if key == "" {
			key, release, err = a.borrowKey(title, digest)
		} else if id, refusal := a.sender.Check(ctx, key, c); id == "" && refusal == nil {
			err = a.noteKeys(map[string][]byte{key: digest})
		}
		switch {
		case err != nil:
			return nil, err
		case s.draft:
			return a.sender.Draft(ctx, key, c)
		}
		return a.sender.Send(ctx, key, c)
	})
	if err != nil {
		return explainUnsent(ctx, a.sender, key, err)
	}
	if s.key == "" && isVoid(e) { // an earlier run's, which is no longer worth finishing
		if err := release(); err != nil {
			return err
		}
		return s.send(ctx, cmd, a, o)
	}
	if err := showStatus(cmd, e.ID, e.Status); err != nil {
		return err
	}
	if text := remark(e, o.contract); text != "" {
		note(cmd, "An earlier run made it, and "+text+".")
	}
	return release()
}

// order returns what it could read, and every fault.
func (s *sending) order(cmd *cobra.Command, paths []string) (*order, error) {
	o, first := newOrder(), filepath.Base(paths[0])
	o.places = map[string]string{"Title": "--title", "Message": "--message", "Expires": "--expires", "Signers": "--signer", "Files": "the files"}
	o.contract = send.Contract{
		Title:   cmp.Or(strings.TrimSpace(s.title), strings.TrimSpace(strings.TrimSuffix(first, filepath.Ext(first))), first),
		Message: s.message, Sequential: s.sequential,
	}
	if cmd.Flags().Changed("otp") { // otherwise bb-sign's default holds
		o.contract.OTP = &s.otp
	}
	var faults []error
	if cmd.Flags().Changed("key") && parseKey(s.key) == "" {
		faults = append(faults, errors.New("--key is empty"))
	}
	for _, path := range paths {
		o.addFile(fmt.Sprintf("file %q", path), path)
	}
	for i, typed := range s.signers {
		place := fmt.Sprintf("signer %q", typed)
		signer, err := send.ParseSigner(typed)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", place, err))
			signer = send.Signer{Name: "stand-in", Email: fmt.Sprint(i, "@stand-in.invalid")} // so that the fault is reported once
		}
		o.addSigner(place, place, signer)
	}
	for _, typed := range s.labels {
		key, value, ok := strings.Cut(typed, "=")
		if _, taken := o.contract.Labels[key]; taken || !ok {
			faults = append(faults, fmt.Errorf("label %q: write it as KEY=VALUE, with each key once", typed))
			continue
		}
		o.addLabel(fmt.Sprintf("label %q", typed), key, value)
	}
	expires, badExpiry := parseTime("--expires", s.expires, endOfDay)
	if expires != nil {
		o.contract.Expires = *expires
	}
	var badTTL error
	o.contract.LinkTTL, badTTL = parseLifetime("--link-ttl", s.linkTTL)
	return o, errors.Join(append(faults, badExpiry, badTTL)...)
}

// explainUnsent names the envelope of a create that was cut off, if that shows up soon.
func explainUnsent(ctx context.Context, sender *send.Sender, key string, err error) error {
	_, billed := errors.AsType[*send.EnvelopeError](err)
	pending := errors.Is(err, send.ErrPending)
	if pending && !billed {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
		defer cancel()
		if e, unknown := sender.Find(ctx, key); unknown == nil {
			err = fmt.Errorf("stopped after envelope %s was created", e.ID)
		}
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.StatusCode == http.StatusUnprocessableEntity ||
		errors.Is(err, send.ErrKeyReused) || !billed && !pending {
		return err
	}
	return fmt.Errorf("%w\nRun the same command again to finish: it bills no second envelope", err)
}

func (s *sending) sendDraft(ctx context.Context, cmd *cobra.Command) error {
	id, err := parseEnvelopeID(s.fromDraft)
	if err != nil {
		return err
	}
	c, err := s.api.connect(ctx)
	if err != nil {
		return err
	}
	if _, err := c.SendEnvelope(ctx, id); errors.Is(err, client.ErrOutcomeUnknown) {
		return fmt.Errorf("%w\nSee whether it was sent with: bbsign envelopes get %s", err, id)
	} else if err != nil {
		return err
	}
	return showStatus(cmd, id, events.EnvelopeStatusSent)
}
