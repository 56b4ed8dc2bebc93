package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// An inboxChange is a verb that acts on events in some states.
type inboxChange struct {
	verb, done string
	from       []inbox.State
	apply      func(*inbox.Admin, context.Context, string) error
}

func inboxRetryCommand() *cobra.Command {
	return inboxChange{"retry", "Retrying", []inbox.State{inbox.Retrying, inbox.Failed}, (*inbox.Admin).Retry}.
		command("Have the application run retrying or failed events now")
}

func inboxReplayCommand() *cobra.Command {
	return inboxChange{"replay", "Replaying", []inbox.State{inbox.Finished}, (*inbox.Admin).Replay}.
		command("Have the application run finished events again")
}

func inboxDiscardCommand() *cobra.Command {
	return inboxChange{"discard", "Discarded", []inbox.State{inbox.Failed}, (*inbox.Admin).Discard}.
		command("Erase failed events for good")
}

func (c inboxChange) command(short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   c.verb + " STORE [EVENT-ID...]",
		Short: short,
		Example: fmt.Sprintf(`  bbsign inbox %s /data/inbox.db 6b4cb242-4a23-4596-a217-beaddbc496cb
  bbsign inbox %[1]s env:DATABASE_URL --all --type envelope.completed --from 2027-01-01`, c.verb),
	}
	flags := inboxFilterFlags(cmd)
	all := cmd.Flags().Bool("all", false, "every event that the other flags choose, in place of ids")
	jsonFlag(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 || *all == (len(args) > 1) {
			return errors.New("give the store, and then either event ids or --all")
		}
		return nil
	}
	cmd.RunE = withAdmin(func(cmd *cobra.Command, admin *inbox.Admin, ids []string) error {
		chosen, err := c.choose(admin, flags, ids)
		if err != nil {
			return err
		}
		return c.applyTo(cmd, admin, chosen)
	})
	return cmd
}

// choose finds every event before any is changed, so that a mistyped id changes none,
// and an event that fails again at once is not met twice.
func (c inboxChange) choose(admin *inbox.Admin, flags *inboxFilter, ids []string) (chosen []inboxTarget, err error) {
	filter, err := flags.parse()
	if err != nil {
		return nil, err
	}
	only := fmt.Sprintf("%s is for %s events", c.verb, strings.Join(names(c.from), " or "))
	for _, id := range ids {
		e, err := flags.one(admin, filter, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(c.from, e.State) {
			return nil, fmt.Errorf("%s, and %q is %s", only, e.EventID, e.State)
		}
		if target := (inboxTarget{e.EventID, e.Tenant}); !slices.Contains(chosen, target) {
			chosen = append(chosen, target)
		}
	}
	if len(ids) > 0 {
		return chosen, nil
	}
	states := c.from
	if filter.State != "" {
		if states = []inbox.State{filter.State}; !slices.Contains(c.from, filter.State) {
			return nil, errors.New(only)
		}
	}
	for _, filter.State = range states {
		for e, err := range flags.list(admin, filter) {
			if err != nil {
				return nil, err
			}
			chosen = append(chosen, inboxTarget{e.EventID, e.Tenant})
		}
	}
	return chosen, nil
}

type inboxTarget struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant,omitempty"`
}

// applyTo reports what it changed, even if it then had to stop.
func (c inboxChange) applyTo(cmd *cobra.Command, admin *inbox.Admin, chosen []inboxTarget) (err error) {
	changed := []inboxTarget{}
	defer func() { err = errors.Join(err, show(cmd, changed, row(c.done+" "+count(len(changed), "event")+"."))) }()
	for _, e := range chosen {
		switch err := c.apply(admin, webhooks.ContextWithTenant(cmd.Context(), e.Tenant), e.ID); {
		case errors.Is(err, inbox.ErrNotFailed), errors.Is(err, inbox.ErrNotFinished): // a worker got to it first
			note(cmd, "Skipped: "+err.Error())
		case err != nil:
			return err
		default:
			changed = append(changed, e)
		}
	}
	return nil
}
