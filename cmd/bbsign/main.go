// Command bbsign works with bb-sign from a terminal: it emulates the service, tests
// webhook receivers, sends envelopes and keeps their signed documents.
//
// Run "bbsign help" for its commands.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/terminal"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once. One that comes straight after the first
	// does not count: timeout(1) signals the process, and then its whole group.
	context.AfterFunc(ctx, func() { time.AfterFunc(250*time.Millisecond, stop) })

	root := rootCommand()
	root.SetOut(terminal.Guard(os.Stdout))
	root.SetErr(terminal.Guard(os.Stderr))
	addBuiltIns(root)
	slog.SetDefault(slog.New(slog.NewTextHandler(root.ErrOrStderr(), nil)))
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(root.ErrOrStderr(), "bbsign:", explain(err))
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case !started:
		fmt.Fprintf(root.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func rootCommand() *cobra.Command {
	root := group("bbsign", "Emulate bb-sign, test webhooks, send envelopes and keep signed documents",
		emulateCommand(), triggerCommand(), verifyCommand(), envelopesCommand(), archiveCommand(),
		verifyPDFCommand(), serveCommand(), inboxCommand(), doctorCommand())
	root.Long = root.Short + `.

Settings come from the environment:
  BBSIGN_CLIENT_ID, BBSIGN_CLIENT_SECRET   the API credentials
  BBSIGN_WEBHOOK_SECRET                    the webhook's signing secret
  BBSIGN_BASE_URL, BBSIGN_TOKEN_URL        another bb-sign than production
  BBSIGN_PLAIN_HTTP=1                      allow http:// to an emulator in another container`
	root.Example = `  bbsign emulate --forward-to http://localhost:8080/webhooks/bb-sign
  bbsign envelopes send lease.pdf --signer 'Ana Ruiz <ana@example.com>'
  bbsign archive sync ./signed`
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	return root
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
