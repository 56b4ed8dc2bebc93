package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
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

// offline reports a dry run with no credentials, and says what that cannot check.
func (f *sendingFlags) offline(cmd *cobra.Command) bool {
	if !f.dryRun || os.Getenv("BBSIGN_CLIENT_ID") != "" {
		return false
	}
	note(cmd, "BBSIGN_CLIENT_ID is not set, so workspaces and what was sent before are not checked.")
	return true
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

// identify returns a contract's title, and a digest of its signers and files, all as they
// would be sent.
func identify(c send.Contract) (title string, digest []byte, _ error) {
	c.Expires = time.Time{} // which may have passed
	req, err := c.Preview()
	if err != nil {
		return "", nil, err
	}
	hash := sha256.New()
	for _, s := range req.Signers {
		fmt.Fprintf(hash, "%q%q", s.Name, strings.ToLower(s.Email))
	}
	for _, f := range c.Files {
		if _, err := io.Copy(hash, f.Content); err != nil {
			return "", nil, err
		}
	}
	return req.Title, hash.Sum(nil), nil
}

// keepInLedger writes a file of the command's own, unless its name is taken.
func keepInLedger(name string, content []byte) error {
	draft, err := wholefile.New(filepath.Dir(name))
	if err != nil {
		return fmt.Errorf("%w: name a folder that can be written to with --ledger", err)
	}
	defer draft.Discard()
	if _, err := draft.Write(content); err != nil {
		return err
	}
	if err := draft.Claim(name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// borrowKey makes up a key for a contract that was given none. It is the same at every run
// until release is called, so that repeating a command that failed finishes its work.
func (a *account) borrowKey(title string, digest []byte) (key string, release func() error, err error) {
	name := filepath.Join(a.ledger, "unfinished", fmt.Sprintf("%x", sha256.Sum256(append([]byte(title), digest...))))
	if err := keepInLedger(name, []byte(rand.Text())); err != nil {
		return "", nil, err
	}
	kept, err := os.ReadFile(name)
	return string(kept), func() error { return wholefile.Remove(name) }, err
}

// isVoid reports whether nobody can sign the envelope any more, though some had not.
func isVoid(e *client.Envelope) bool {
	return e.Status == events.EnvelopeStatusCancelled || e.Status == events.EnvelopeStatusExpired
}

// remark says how a key's envelope differs from what its sender now expects, if it does.
func remark(e *client.Envelope, c send.Contract) string {
	switch {
	case isVoid(e):
		return "it takes a new key to send it again"
	case !c.Expires.IsZero() && (e.ExpiresAt == nil || e.ExpiresAt.Sub(c.Expires).Abs() > time.Minute):
		return "it keeps the expiry that it was created with: " + localTime(e.ExpiresAt)
	}
	return ""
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
