package main_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	main "github.com/binary-bridges-co/bb-sign-go/cmd/bbsign"
)

const (
	webhookSecret = "c2VjcmV0LXVzZWQtb25seS1ieS10aGVzZS10ZXN0cyE="
	// hostile would clear the screen, start a new line and reverse what follows.
	hostile = "Lease\x1b[2J\u009b\n\u202efdp"
)

// asCommand, in the environment, makes the test binary be the command. Unlike a
// separate build, that is covered by -race.
const asCommand = "BBSIGN_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(main.Run())
	}
	m.Run()
}

// A shell runs the command in a folder of its own, against an emulator of its own.
type shell struct {
	t     *testing.T
	srv   *bbsigntest.Server
	dir   string
	env   []string
	stdin string
}

func newShell(t *testing.T, opts ...bbsigntest.Option) shell {
	t.Parallel()
	srv := bbsigntest.NewServer(opts...)
	t.Cleanup(srv.Close)
	home := t.TempDir()
	return shell{t: t, srv: srv, dir: t.TempDir(), env: append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0", "HOME="+home, "USERPROFILE="+home,
		"BBSIGN_BASE_URL="+srv.URL, "BBSIGN_TOKEN_URL="+srv.TokenURL, "BBSIGN_CLIENT_ID="+srv.ClientID,
		"BBSIGN_CLIENT_SECRET="+srv.ClientSecret, "BBSIGN_WEBHOOK_SECRET="+webhookSecret)}
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s shell) write(name, content string) {
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(content), 0o600))
}

func (s shell) read(name string) string {
	content, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(content)
}

func (s shell) seed(sample bbsigntest.Sample) string {
	id, err := s.srv.Seed(sample)
	require.NoError(s.t, err)
	return id
}

func (s shell) seedSigned(sample bbsigntest.Sample) string {
	id := s.seed(sample)
	require.NoError(s.t, s.srv.SignAll(id))
	return id
}

type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (s shell) start(args ...string) *process { return s.prepare(args...).start() }

// prepare returns a process whose streams can still be changed.
func (s shell) prepare(args ...string) *process {
	binary, err := os.Executable()
	require.NoError(s.t, err)
	p := &process{t: s.t, cmd: exec.CommandContext(s.t.Context(), binary, args...)}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = s.dir, s.env, strings.NewReader(s.stdin), &p.stdout, &p.stderr
	return p
}

func (p *process) start() *process {
	require.NoError(p.t, p.cmd.Start())
	p.t.Cleanup(func() { _ = p.cmd.Wait() })
	return p
}

// await waits for a pattern in the output, and returns its last group.
func (p *process) await(pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	soFar := func() string { return p.stdout.String() + p.stderr.String() }
	require.EventuallyWithT(p.t, func(t *assert.CollectT) { assert.Regexp(t, re, soFar()) }, 30*time.Second, 5*time.Millisecond)
	return re.FindStringSubmatch(soFar())[re.NumSubexp()]
}

func (p *process) signal(sig os.Signal) {
	if runtime.GOOS == "windows" {
		p.t.Skip("Windows cannot signal a process")
	}
	require.NoError(p.t, p.cmd.Process.Signal(sig))
}

// exits waits for the given status, and checks what must hold of all output.
func (p *process) exits(status int) (stdout, stderr string) {
	p.t.Helper()
	_ = p.cmd.Wait()
	stdout, stderr = p.stdout.String(), p.stderr.String()
	require.Equal(p.t, status, p.cmd.ProcessState.ExitCode(), "%v\n%s%s", p.cmd.Args[1:], stdout, stderr)
	assert.NotRegexp(p.t, "[\x1b\u009b\u202e\r]", stdout+stderr)
	assert.NotContains(p.t, stdout+stderr, webhookSecret)
	return stdout, stderr
}

// ok runs a command that must succeed, and returns its standard output.
func (s shell) ok(args ...string) string {
	s.t.Helper()
	stdout, _ := s.start(args...).exits(0)
	return stdout
}

// fails runs a command that must fail, and returns all of its output.
func (s shell) fails(args ...string) string {
	s.t.Helper()
	stdout, stderr := s.start(args...).exits(1)
	return stdout + stderr
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestVersionHelpAndCompletion(t *testing.T) {
	s := newShell(t)
	assert.Regexp(t, `^bbsign version (v\d+\.\d+\.\d+|\(devel\))`, s.ok("--version"))
	assert.Contains(t, s.ok("envelopes", "send", "--help"), "Examples:")
	assert.Contains(t, s.ok("help", "archive", "sync"), "--verify-by-file")
	assert.Contains(t, s.ok("completion", "bash"), "__start_bbsign")
	assert.Contains(t, s.ok("__complete", "trigger", "signer."), "signer.viewed")
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	s := newShell(t)
	for line, want := range map[string]string{
		"archive snyc x":       "did you mean sync?",
		"emulte":               "did you mean emulate?",
		"completion bsah":      "did you mean bash",
		"help emulte":          "did you mean emulate?",
		"help archive snyc":    "did you mean sync?",
		"serve":                `"archive" not set`,
		"envelopes send":       "either the PDFs",
		"envelopes get":        "accepts 1 arg",
		"verify --secret=hush": "unknown flag: --secret",
	} {
		stdout, stderr := s.start(strings.Fields(line)...).exits(2)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
		assert.NotContains(t, stderr, "hush")
	}
}
