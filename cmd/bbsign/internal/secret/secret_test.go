package secret_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
)

const name, value = "BBSIGN_WEBHOOK_SECRET", "HUSH+K3Y/A=="

func read(t *testing.T, content string) (string, error) {
	file := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return secret.Source{Variable: name, File: file}.Read()
}

func utf16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func TestFileAsPeopleSaveIt(t *testing.T) {
	for form, content := range map[string]string{
		"bare":         value,
		"blank lines":  "\n " + value + "\r\n\r\n",
		"UTF-8 BOM":    "\ufeff" + value,
		"PowerShell":   "\xff\xfe" + utf16(value+"\r\n"),
		"quoted":       `"` + value + `" ` + "\r\n",
		"curly quotes": "“" + value + "”",
		"assignment":   name + "=" + value,
		".env":         "# bb-sign\nOTHER=1\nexport " + name + " = '" + value + "' # rotated\n",
	} {
		got, err := read(t, content)
		require.NoError(t, err, form)
		assert.Equal(t, value, got, form)
	}
}

func TestBadFileNamesTheCauseAndNotTheSecret(t *testing.T) {
	for content, want := range map[string]string{
		"\r\n":                             "is empty",
		name + `=""`:                       "is empty",
		name + "=":                         "gives no value",
		"BBSIGN_CLIENT_SECRET=" + value:    "gives no value",
		value + "\n" + value:               "has 2 lines",
		name + "=a\n" + name + "=" + value: "2 times",
		`"` + value:                        "one end",
		value + "\u200b":                   "invisible",
		utf16(value + "\r\n"):              "not UTF-8",
		strings.Repeat(value, 10_000):      "too large",
	} {
		_, err := read(t, content)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "HUSH")
	}
}

func TestSecretGivenAsAFileNameIsNotEchoed(t *testing.T) {
	_, err := secret.Source{Variable: name, File: value}.Read()
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.NotContains(t, err.Error(), "HUSH")
}

func TestEnvironment(t *testing.T) {
	t.Setenv(name, `"`+value+"\"\r")
	got, err := secret.Source{Variable: name}.Read()
	require.NoError(t, err)
	assert.Equal(t, value, got)

	t.Setenv(name, "")
	_, err = secret.Source{Variable: name}.Read()
	require.ErrorIs(t, err, secret.ErrNotSet)
}

func TestNothingInASecretIsSyntax(t *testing.T) {
	const odd = `a$HOME#b\n`
	for _, content := range []string{odd, name + "=" + odd, name + `="` + odd + `" # a note`} {
		got, err := read(t, content)
		require.NoError(t, err)
		assert.Equal(t, odd, got)
	}
}
