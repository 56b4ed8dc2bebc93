package bbsign_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestTheREADMEsCodeIsATestedProgram(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "README.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Contains(t, read(t, "examples/minimal/main.go"), block[1])
	}
}

func TestTheManualsLinksLeadToFiles(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	code := regexp.MustCompile("(?s)```.*?```|`.*?`")
	relativeLink := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]*)?\)`)
	for _, page := range append(pages, "README.md") {
		for _, link := range relativeLink.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			require.NoError(t, err, "in %s", page)
		}
	}
}
