package main

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
)

// inboxFilter has the flags that choose events.
type inboxFilter struct {
	cmd                                          *cobra.Command
	state, tenant, eventType, envelope, from, to string
}

func inboxFilterFlags(cmd *cobra.Command) *inboxFilter {
	f := inboxTenantFlag(cmd)
	cmd.Flags().StringVar(&f.state, "state", "", "only this `STATE`: "+strings.Join(names(inbox.States()), ", "))
	cmd.Flags().StringVar(&f.eventType, "type", "", "only this `TYPE`, such as envelope.completed")
	cmd.Flags().StringVar(&f.envelope, "envelope", "", "only the envelope with this `ID`")
	cmd.Flags().StringVar(&f.from, "from", "", "only those that arrived on or after this `DATE`")
	cmd.Flags().StringVar(&f.to, "to", "", "only those that arrived on or before this `DATE`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(names(inbox.States()), cobra.ShellCompDirectiveNoFileComp)))
	return f
}

func inboxTenantFlag(cmd *cobra.Command) *inboxFilter {
	f := &inboxFilter{cmd: cmd}
	cmd.Flags().StringVar(&f.tenant, "tenant", "", "only this `TENANT`; '' is for events that have none")
	return f
}

func (f *inboxFilter) parse() (filter inbox.Filter, err error) {
	// A variable that a script forgot to set must not widen "discard --all" to every event.
	for _, name := range []string{"state", "type", "envelope", "from", "to"} {
		if flag := f.cmd.Flags().Lookup(name); flag != nil && flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return filter, fmt.Errorf("--%s is empty", name)
		}
	}
	filter.Tenant, filter.EnvelopeID = f.tenant, strings.TrimSpace(f.envelope)
	if f.state != "" {
		if filter.State, err = choose("a state", f.state, inbox.States()); err != nil {
			return filter, err
		}
	}
	if filter.Type, err = choose("a known type", f.eventType, events.Types()); err != nil && f.eventType != "" {
		filter.Type = events.Type(strings.TrimSpace(f.eventType)) // an inbox also holds types that this version does not know
		note(f.cmd, "Check --type: "+err.Error()+".")
	}
	from, fromErr := parseTime("--from", f.from, startOfDay)
	to, toErr := parseTime("--to", f.to, endOfDay)
	if from != nil {
		filter.From = *from
	}
	if to != nil {
		if filter.To = *to; to.Before(filter.From) {
			return filter, errors.New("--to is before --from")
		}
	}
	return filter, errors.Join(fromErr, toErr)
}

// list yields what filter chooses, and gives an empty --tenant its meaning.
func (f *inboxFilter) list(admin *inbox.Admin, filter inbox.Filter) iter.Seq2[inbox.Entry, error] {
	return func(yield func(inbox.Entry, error) bool) {
		for e, err := range admin.List(f.cmd.Context(), filter) {
			if (err != nil || !f.cmd.Flags().Changed("tenant") || e.Tenant == f.tenant) && !yield(e, err) {
				return
			}
		}
	}
}

// one returns the event that has the typed id, in that letter case or in lower case.
func (f *inboxFilter) one(admin *inbox.Admin, filter inbox.Filter, typed string) (inbox.Entry, error) {
	id := strings.TrimSpace(typed)
	if id == "" {
		return inbox.Entry{}, errors.New("an event id is empty")
	}
	for _, filter.EventID = range slices.Compact([]string{id, strings.ToLower(id)}) {
		var found inbox.Entry
		var tenants []string
		for e, err := range f.list(admin, filter) {
			if err != nil {
				return e, err
			}
			found, tenants = e, append(tenants, e.Tenant)
		}
		if len(tenants) > 1 {
			return found, fmt.Errorf("tenants %q each have an event %q: choose one with --tenant", tenants, id)
		} else if len(tenants) == 1 {
			return found, nil
		}
	}
	return inbox.Entry{}, fmt.Errorf("no event matches %q: 'bbsign inbox list' shows them", id)
}
