package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	refuseUnknown(cmd)
	return cmd
}

// refuseUnknown makes a group fail on a mistyped command, where cobra would print
// the help and succeed.
func refuseUnknown(group *cobra.Command) {
	group.Args, group.SuggestionsMinimumDistance = noArgs, 2
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

func noArgs(cmd *cobra.Command, args []string) error {
	err := cobra.NoArgs(cmd, args)
	if err != nil && len(cmd.SuggestionsFor(args[0])) > 0 {
		return fmt.Errorf("%w: did you mean %s?", err, strings.Join(cmd.SuggestionsFor(args[0]), " or "))
	}
	return err
}

// addBuiltIns adds cobra's help and completion commands, and makes them as strict as
// the others. The completion command keeps the output that root has now.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			refuseUnknown(cmd)
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				if err != nil || !topic.HasSubCommands() {
					return err
				}
				return noArgs(topic, rest)
			}
		}
	}
}
