package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// sendingFlags are those of every command that bills envelopes.
type sendingFlags struct {
	ledger string
	dryRun bool
	api    *connector
}

func (f *sendingFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.ledger, "ledger", "", "the `FOLDER` that records what was sent (default ~/.bbsign/ledger/ORGANIZATION)")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only check, and send nothing")
	f.api = connectorFlags(cmd)
	jsonFlag(cmd)
}

// An account is where a command sends, and where it records that.
type account struct {
	sender     *send.Sender
	workspaces []client.WorkspaceSummary
	ledger     string
}

func (f *sendingFlags) open(ctx context.Context) (*account, error) {
	c, err := f.api.connect(ctx)
	if err != nil {
		return nil, err
	}
	a := &account{ledger: f.ledger}
	if a.workspaces, err = c.ListWorkspaces(ctx); err != nil {
		return nil, err
	}
	if a.ledger == "" {
		if a.ledger, err = defaultLedger(a.workspaces); err != nil {
			return nil, fmt.Errorf("%w: name a folder with --ledger", err)
		}
	}
	a.sender = send.New(c, send.Dir(a.ledger))
	return a, nil
}

// defaultLedger is by organization, so that a trial on the emulator does not use up a key,
// and a new credential does not forget one.
func defaultLedger(workspaces []client.WorkspaceSummary) (string, error) {
	if len(workspaces) == 0 || uuid.Validate(workspaces[0].OrgID) != nil {
		return "", errors.New("the credential can see no workspace, so its organization is unknown")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".bbsign", "ledger", workspaces[0].OrgID), err
}

// knows reports whether the ledger has a record of the key, which reads no contract's files.
func (a *account) knows(ctx context.Context, key string) bool {
	_, version, _ := send.Dir(a.ledger).Read(ctx, fmt.Sprintf("%x", sha256.Sum256([]byte(key))))
	return version > 0
}

// borrowKey returns a key for a contract that was given none. It is the same at every run
// until release is called, so that repeating a command that failed finishes its work.
func (a *account) borrowKey(c send.Contract) (key string, release func() error, err error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %#v %q", c.Title, c.Signers, c.WorkspaceID)
	for _, f := range c.Files {
		if _, err := io.Copy(hash, f.Content); err != nil {
			return "", nil, err
		}
	}
	name := filepath.Join(a.ledger, "unfinished", hex.EncodeToString(hash.Sum(nil)))
	draft, err := wholefile.New(filepath.Dir(name))
	if err != nil {
		return "", nil, fmt.Errorf("%w: name a folder that can be written to with --ledger", err)
	}
	defer draft.Discard()
	if _, err := draft.WriteString(rand.Text()); err != nil {
		return "", nil, err
	}
	if err := draft.Keep(name); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", nil, err
	}
	kept, err := os.ReadFile(name)
	return string(kept), func() error { return wholefile.Remove(name) }, err
}

// stopGrace is how long a stopped command waits to learn what it has billed.
const stopGrace = 5 * time.Second

// outliveTerminal turns the signals that would kill the command without a word into an
// orderly end: a hang-up ends the context, and a write to a closed pipe is an error.
func outliveTerminal(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}
