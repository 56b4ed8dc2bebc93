package filenames_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/filenames"
)

func TestSingleNames(t *testing.T) {
	for given, want := range map[string]string{
		"Contrato de Prestación.pdf":           "Contrato de Prestación.pdf",
		"SCAN.PDF":                             "SCAN.PDF",
		"a.pdf\r\n":                            "a.pdf",
		"../x":                                 "_x.pdf",
		`..\..\x.pdf`:                          "_.._x.pdf",
		"C:x.pdf":                              "C_x.pdf",
		"con":                                  "_con.pdf",
		"LPT1 .tar.pdf":                        "_LPT1 .tar.pdf",
		"EVIDEN~1.PDF":                         "EVIDEN_1.PDF",
		"CON" + strings.Repeat(" ", 300) + "x": "_CON" + strings.Repeat(" ", 247) + ".pdf",
		"console.pdf":                          "console.pdf",
		"":                                     "document.pdf",
		"..":                                   "document.pdf",
		"manifest.json":                        "manifest.json.pdf",
		"a\u202efdp.exe":                       "a_fdp.exe.pdf",
		"a\x1b[2J\xff.pdf":                     "a_[2J_.pdf",
		"Taken.pdf":                            "Taken (2).pdf",
		strings.Repeat("é", 150):               strings.Repeat("é", 125) + ".pdf",
	} {
		assert.Equal(t, []string{want}, filenames.ForPDFs([]string{given}, "taken.pdf"))
	}
}

func TestClashes(t *testing.T) {
	assert.Equal(t,
		[]string{"a.pdf", "A (3).pdf", "a (4).pdf", "a (2).pdf", "\u00e9.pdf", "e\u0301 (2).pdf"},
		filenames.ForPDFs([]string{"a.pdf", "A.pdf", "a", "a (2).pdf", "\u00e9.pdf", "e\u0301.pdf"}))
}

func FuzzForPDFs(f *testing.F) {
	long := strings.Repeat("x", 300)
	for _, seed := range [][2]string{{"a.pdf", "A.PDF"}, {"../x", `..\x`}, {"", "."}, {long + "a", long + "b"}, {"NUL", "\x00"}, {"ß", "SS"}} {
		f.Add(seed[0], seed[1])
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, a, b string) {
		names := filenames.ForPDFs([]string{a, b, a}, "evidence-certificate.pdf")
		for i, name := range names {
			require.True(t, utf8.ValidString(name) && filepath.IsLocal(name), name)
			require.NotRegexp(t, `[/\\:*?"<>|\x00-\x1f]|^[. ]|(?i)^(con|nul|evidence-certificate)\.pdf$`, name)
			require.False(t, strings.EqualFold(name, names[(i+1)%3]), names)
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
			require.NoError(t, os.Remove(filepath.Join(folder, name)))
		}
	})
}
