// Package install_test uses the last commit as someone outside the checkout would.
package install_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const (
	sdk   = "github.com/binary-bridges-co/bb-sign-go"
	inbox = sdk + "/inbox"
)

// A shell runs commands in a folder, with some variables set.
type shell struct {
	dir string
	env []string
}

func (s shell) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(os.Environ(), s.env...), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s %s\n%s", name, args, &stderr)
	return strings.TrimSpace(string(out))
}

func checkout(t *testing.T) shell {
	t.Helper()
	dir, err := filepath.Abs("../..")
	require.NoError(t, err)
	return shell{dir: dir}
}

func readGoMod(t *testing.T, folder string) *modfile.File {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(checkout(t).dir, folder, "go.mod"))
	require.NoError(t, err)
	file, err := modfile.Parse("go.mod", data, nil)
	require.NoError(t, err)
	return file
}

// pinnedRoot returns the version of the root module that inbox requires.
func pinnedRoot(t *testing.T) string {
	t.Helper()
	for _, r := range readGoMod(t, "inbox").Require {
		if r.Mod.Path == sdk {
			return r.Mod.Version
		}
	}
	require.FailNow(t, "inbox does not require the root module")
	return ""
}

// outside is a shell with a module cache of its own. It needs no network: the modules
// that ours require come from the usual cache, which is filled first.
func outside(t *testing.T, firstProxy string, env ...string) shell {
	t.Helper()
	here := checkout(t)
	here.run(t, "go", "mod", "download")
	here.run(t, "go", "-C", "inbox", "mod", "download")
	proxies := firstProxy + "file://" + filepath.ToSlash(here.run(t, "go", "env", "GOMODCACHE")) + "/cache/download"
	return shell{env: append(env,
		"GOMODCACHE="+t.TempDir(), "GOBIN="+t.TempDir(), "TMPDIR="+t.TempDir(), "GOPROXY="+proxies, "GOSUMDB=off",
		"GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOWORK=off", "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file",
	)}
}

// withProgram returns s in a new module that has only this main.go.
func (s shell) withProgram(t *testing.T, name string) shell {
	t.Helper()
	s.dir = t.TempDir()
	source, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "main.go"), source, 0o600))
	s.run(t, "go", "mod", "init", "example.com/app")
	return s
}

// useTheSDK runs the commands that the manual gives.
func useTheSDK(t *testing.T, s shell) {
	t.Helper()
	s = s.withProgram(t, "../../examples/minimal/main.go")
	s.run(t, "go", "mod", "tidy")
	s.run(t, "go", "build", ".")

	assert.Contains(t, s.run(t, "go", "run", sdk+"/examples/quickstart@latest"), "Saved the signed PDF")

	s.run(t, "go", "install", sdk+"/cmd/bbsign@latest")
	assert.Regexp(t, `v\d+\.\d+\.\d+`, s.run(t, filepath.Join(s.run(t, "go", "env", "GOBIN"), "bbsign"), "--version"))

	// Getting inbox alone proves that the root it requires exists and is enough.
	s = s.withProgram(t, "testdata/inboxprogram/main.go")
	s.run(t, "go", "get", inbox+"/inboxsqlite")
	assert.Equal(t, "processed evt_1", s.run(t, "go", "run", "."))
}

func TestInstallFromAModuleZip(t *testing.T) {
	const version = "v0.0.1"
	here, proxy := checkout(t), t.TempDir()
	publish := func(path, version, revision, subdir string) {
		base := filepath.Join(proxy, path, "@v", version)
		require.NoError(t, os.MkdirAll(filepath.Dir(base), 0o700))
		var archive bytes.Buffer
		require.NoError(t, zip.CreateFromVCS(&archive, module.Version{Path: path, Version: version}, here.dir, revision, subdir))
		for name, content := range map[string]string{
			base + ".zip":  archive.String(),
			base + ".mod":  here.run(t, "git", "show", revision+":"+filepath.ToSlash(filepath.Join(subdir, "go.mod"))) + "\n",
			base + ".info": `{"Version":"` + version + `"}`,
			filepath.Join(filepath.Dir(base), "list"): version,
		} {
			require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
	pinned := pinnedRoot(t)
	revision, err := module.PseudoVersionRev(pinned)
	if err != nil {
		revision = pinned // a tag
	}
	publish(sdk, pinned, revision, "")
	publish(sdk, version, "HEAD", "")
	publish(inbox, version, "HEAD", "inbox")

	useTheSDK(t, outside(t, "file://"+filepath.ToSlash(proxy)+","))
}

func TestInstallFromAGitURL(t *testing.T) {
	// Go finds commits only on branches, and the checkout of a pull request has none.
	here, origin := checkout(t), t.TempDir()
	here.run(t, "git", "init", "--bare", "--initial-branch=main", origin)
	here.run(t, "git", "-C", origin, "fetch", here.dir, "HEAD:main")

	useTheSDK(t, outside(t, "", "GONOPROXY=github.com/binary-bridges-co",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(origin)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+sdk,
	))
}
