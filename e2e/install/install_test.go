// Package install_test uses the last commit as someone outside the checkout would.
package install_test

import (
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const sdk = "github.com/binary-bridges-co/bb-sign-go"

// published has the folders of the modules that users import or install.
var published = []string{".", "inbox", "archive/bucket", "otelbbsign", "cmd/bbsign"}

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

// outside is a shell with a module cache of its own. It needs no network: the modules
// that ours require come from the usual cache, which is filled first.
func outside(t *testing.T, firstProxy string, env ...string) shell {
	t.Helper()
	here := checkout(t)
	for _, folder := range published {
		here.run(t, ".ci/from-checkout", "env", "GOWORK=off", "go", "-C", folder, "mod", "download")
	}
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

	// Getting a library alone proves that the root it requires exists and is enough.
	s = s.withProgram(t, "testdata/inboxprogram/main.go")
	s.run(t, "go", "get", sdk+"/inbox/inboxsqlite")
	assert.Equal(t, "processed evt_1", s.run(t, "go", "run", "."))
	for _, library := range []string{sdk + "/archive/bucket", sdk + "/otelbbsign"} {
		s.dir = t.TempDir()
		s.run(t, "go", "mod", "init", "example.com/app")
		s.run(t, "go", "get", library)
		s.run(t, "go", "build", library)
	}
}

// publish puts a module into the folder of a module proxy, with the siblings that it requires.
func publish(t *testing.T, proxy string, m module.Version, revision string) {
	t.Helper()
	here, base := checkout(t), filepath.Join(proxy, m.Path, "@v", m.Version)
	if _, err := os.Stat(base + ".zip"); err == nil {
		return
	}
	folder := strings.TrimPrefix(strings.TrimPrefix(m.Path, sdk), "/")
	goMod := here.run(t, "git", "show", revision+":"+path.Join(folder, "go.mod")) + "\n"
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromVCS(&archive, m, here.dir, revision, folder))
	files := map[string]string{base + ".zip": archive.String(), base + ".mod": goMod, base + ".info": `{"Version":"` + m.Version + `"}`}
	if revision == "HEAD" {
		files[filepath.Join(filepath.Dir(base), "list")] = m.Version
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(base), 0o700))
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}

	file, err := modfile.Parse("go.mod", []byte(goMod), nil)
	require.NoError(t, err)
	for _, r := range file.Require {
		if sibling, ours := strings.CutPrefix(r.Mod.Path, sdk); ours {
			pinned, err := module.PseudoVersionRev(r.Mod.Version)
			if err != nil {
				pinned = strings.TrimPrefix(sibling+"/"+r.Mod.Version, "/") // a tag
			}
			publish(t, proxy, r.Mod, pinned)
		}
	}
}

func TestInstallFromAModuleZip(t *testing.T) {
	proxy := t.TempDir()
	for _, folder := range published {
		publish(t, proxy, module.Version{Path: path.Join(sdk, folder), Version: "v0.999.0"}, "HEAD")
	}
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
