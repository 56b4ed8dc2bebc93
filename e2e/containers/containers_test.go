//go:build linux

// Package containers_test runs the services of compose.yaml with no Docker engine. Each
// gets what a container would: a network namespace, a root folder that holds only the
// static binary, and a user who is not root. The namespaces are joined only to each other.
package containers_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

const (
	composeFile = "../../compose.yaml"
	user        = 65532 // as in the Dockerfile
)

var addresses = map[string]string{"emulator": "192.0.2.1", "receiver": "192.0.2.2"}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

func ip(t *testing.T, format string, args ...any) {
	t.Helper()
	run(t, exec.Command("ip", strings.Fields(fmt.Sprintf(format, args...))...))
}

func need(t *testing.T, tools ...string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool, "is not installed")
		}
	}
}

// A container is a service of the compose file.
type container struct {
	Command     []string
	Environment map[string]string

	t               *testing.T
	namespace, root string
}

// create makes the containers and the cable between them, and starts nothing.
func create(t *testing.T) (emulator, receiver *container) {
	need(t, "ip", "chroot", "curl")
	if os.Geteuid() != 0 {
		t.Skip("only root can make network namespaces")
	}
	var compose struct{ Services map[string]*container }
	text, err := os.ReadFile(composeFile)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &compose))

	for name, c := range compose.Services {
		c.t, c.namespace = t, fmt.Sprintf("bbsign-%s-%d", name, os.Getpid())
		if out, err := exec.Command("ip", "netns", "add", c.namespace).CombinedOutput(); err != nil {
			t.Skipf("this machine allows no network namespace: %s", out)
		}
		t.Cleanup(func() { ip(t, "netns delete %s", c.namespace) })
	}
	emulator, receiver = compose.Services["emulator"], compose.Services["receiver"]
	ip(t, "link add cable netns %s type veth peer name cable netns %s", emulator.namespace, receiver.namespace)

	binary := filepath.Join(t.TempDir(), "bbsign")
	build := exec.Command("go", "-C", "../../cmd/bbsign", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	run(t, build)
	require.NoError(t, os.Chmod(binary, 0o755)) // whatever the umask
	for name, c := range compose.Services {
		ip(t, "-n %s address add %s/24 dev cable", c.namespace, addresses[name])
		ip(t, "-n %s link set cable up", c.namespace)
		ip(t, "-n %s link set lo up", c.namespace)
		c.furnish(binary)
	}
	return emulator, receiver
}

func (c *container) furnish(binary string) {
	c.root = c.t.TempDir()
	require.NoError(c.t, os.Chmod(c.root, 0o755))
	require.NoError(c.t, os.Link(binary, filepath.Join(c.root, "bbsign")))
	for _, dir := range []string{"etc", "tmp", "data"} {
		require.NoError(c.t, os.Mkdir(filepath.Join(c.root, dir), 0o755))
		require.NoError(c.t, os.Chown(filepath.Join(c.root, dir), user, user))
	}
	c.write("etc/hosts", fmt.Appendf(nil, "%s emulator\n%s receiver\n", addresses["emulator"], addresses["receiver"]))
}

func (c *container) write(name string, content []byte) {
	require.NoError(c.t, os.WriteFile(filepath.Join(c.root, name), content, 0o644))
	require.NoError(c.t, os.Chown(filepath.Join(c.root, name), user, user))
}

func (c *container) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), "ip", append([]string{"netns", "exec", c.namespace}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=/data"}
	for name, value := range c.Environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (c *container) bbsign(args ...string) *exec.Cmd {
	return c.command(append([]string{"chroot", fmt.Sprintf("--userspec=%d:%[1]d", user), c.root, "/bbsign"}, args...)...)
}

// start runs the service's command, and returns its output once that holds ready.
func (c *container) start(ready string) (output string) {
	log, err := os.Create(filepath.Join(c.t.TempDir(), "log"))
	require.NoError(c.t, err)
	cmd := c.bbsign(c.Command...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(c.t, cmd.Start())
	require.NoError(c.t, log.Close())
	c.t.Cleanup(func() { _ = cmd.Wait() })
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		text, _ := os.ReadFile(log.Name())
		output = string(text)
		assert.Contains(t, output, ready)
	}, time.Minute, 10*time.Millisecond)
	return output
}

// curl calls the emulator from c, by any name.
func (c *container) curl(args ...string) string {
	return run(c.t, c.command(append([]string{"curl", "-sS", "--connect-to", "::" + addresses["emulator"] + ":"}, args...)...))
}

func TestAContractIsSignedAndArchivedAcrossTwoContainers(t *testing.T) {
	emulator, receiver := create(t)
	announced := emulator.start("page is at")
	assert.Contains(t, announced, "has no login")
	for name, value := range receiver.Environment {
		if name != "BBSIGN_WEBHOOK_SECRET" {
			assert.Contains(t, announced, "export "+name+"="+value+"\n")
		}
	}
	receiver.start("listening")

	receiver.write("data/lease.pdf", bbsigntest.PDF("Lease"))
	id := run(t, receiver.bbsign("envelopes", "send", "/data/lease.pdf", "--signer", "Ana Ruiz <ana@example.com>"))
	const control = "http://emulator:4780/_emulator/"
	assert.Contains(t, receiver.curl("-X", "POST", control+"envelopes/"+id+"/sign"), "COMPLETED")
	receiver.curl("-X", "POST", control+"advance?by=0")

	var delivered []struct{ Type string }
	require.NoError(t, json.Unmarshal([]byte(receiver.curl(control+"deliveries?status=delivered")), &delivered))
	require.Len(t, delivered, 4)
	assert.Equal(t, "envelope.completed", delivered[3].Type)
	assert.FileExists(t, filepath.Join(receiver.root, "data/signed", id, "lease.pdf"))
	run(t, receiver.bbsign("archive", "check", "/data/signed"))

	assert.Contains(t, receiver.curl("http://emulator:4781/"), id)
	assert.Contains(t, receiver.curl("http://"+addresses["emulator"]+":4781/"), id)
	assert.Contains(t, receiver.curl("http://other.invalid:4780/_emulator/health"), "--allow-host other.invalid")
}

func TestTheEmulatorStaysOnLoopbackByDefault(t *testing.T) {
	emulator, receiver := create(t)
	emulator.Command = []string{"emulate"}
	assert.NotContains(t, emulator.start("page is at"), "no login")
	for _, port := range []string{"4780", "4781", "4782"} {
		run(t, emulator.command("curl", "-sS", "http://127.0.0.1:"+port))
		const cannotConnect = "exit status 7"
		require.EqualError(t, receiver.command("curl", "http://"+addresses["emulator"]+":"+port).Run(), cannotConnect)
	}
}

func TestComposeAcceptsTheFile(t *testing.T) {
	need(t, "docker-compose")
	services := run(t, exec.Command("docker-compose", "--file", composeFile, "config", "--services"))
	assert.ElementsMatch(t, []string{"emulator", "receiver"}, strings.Fields(services))
}
