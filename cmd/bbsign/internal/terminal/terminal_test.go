package terminal_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/terminal"
)

func TestTableKeepsEachCellOnItsLine(t *testing.T) {
	var out strings.Builder
	require.NoError(t, terminal.Table(&out, [][]string{{"Peña", "a\tb\nc"}, {"x", "\x1b\u202e\xff"}}))
	assert.Equal(t, "Peña  a\\u0009b\\u000ac\nx     \\u001b\\u202e\ufffd\n", out.String())
}

func FuzzGuardedJSONIsSafeAndKeepsItsMeaning(f *testing.F) {
	f.Add("Peña \\\x7f\u009b\u202e\u2066\u061c\u2028\r\n😀")
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		require.NoError(t, terminal.JSON(terminal.Guard(&out), text))
		assert.NotRegexp(t, `[\p{Cc}\x{061c}\x{202a}-\x{202e}\x{2066}-\x{2069}]`, strings.TrimSuffix(out.String(), "\n"))
		var back string
		require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
		if utf8.ValidString(text) {
			assert.Equal(t, text, back)
		}
	})
}
