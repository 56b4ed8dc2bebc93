package install_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatEachPackageLinks(t *testing.T) {
	for _, tc := range []struct {
		pkg        string
		thirdParty int
		ours       []string // the public packages that it may import
	}{
		{"events", 4, nil},
		{"seal", 1, nil},
		{"webhooks", 4, []string{"events"}},
		{"client", 11, []string{"events", "seal"}},
		{"send", 12, []string{"client", "events", "seal"}},
		{"archive", 12, []string{"client", "events", "seal"}},
	} {
		list := func(format string) []string {
			lines := strings.Fields(checkout(t).run(t, "go", "list", "-deps", "-f", format, "./"+tc.pkg))
			return slices.Compact(slices.Sorted(slices.Values(lines)))
		}
		modules := list("{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}")
		assert.LessOrEqual(t, len(modules), tc.thirdParty, "%s links %s", tc.pkg, modules)

		var ours []string
		for _, path := range list("{{if .DepOnly}}{{.ImportPath}}{{end}}") {
			if name, ok := strings.CutPrefix(path, sdk+"/"); ok && !strings.Contains("/"+name, "/internal/") {
				ours = append(ours, name)
			}
		}
		assert.Equal(t, tc.ours, ours, tc.pkg)
	}
}

// Whatever the root module requires is forced on every user.
func TestWhatTheRootRequires(t *testing.T) {
	root := readGoMod(t, ".")
	assert.Empty(t, root.Replace)
	assert.Empty(t, root.Tool)
	for _, r := range root.Require {
		assert.NotRegexp(t, `riverqueue|sqlite|jackc|lib/pq|kin-openapi|oapi-codegen/oapi-codegen|go-chi|gin-gonic|labstack|gofiber|aws|gocloud|opentelemetry|cobra|excelize|golangci`, r.Mod.Path)
	}
}

func TestBuildsForOtherSystemsWithoutCgo(t *testing.T) {
	for _, target := range [][]string{{"GOOS=windows", "GOARCH=amd64"}, {"GOOS=darwin", "GOARCH=arm64"}} {
		s := checkout(t)
		s.env = append([]string{"CGO_ENABLED=0"}, target...)
		for _, folder := range published {
			s.run(t, "go", "-C", folder, "build", "-o", os.DevNull, "./...")
		}
	}
}
