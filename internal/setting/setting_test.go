package setting_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

func TestTidy(t *testing.T) {
	const clean = "it's+a/secret=="
	for _, saved := range []string{clean, " " + clean + "\r\n", "\ufeff" + clean, `"` + clean + `"` + "\r", "' " + clean + " '", "“" + clean + "”", clean + "\u00a0"} {
		got, err := setting.Tidy(saved)
		require.NoError(t, err, saved)
		assert.Equal(t, clean, got)
	}
	for saved, want := range map[string]error{
		"":                   nil,
		`""`:                 nil,
		`"` + clean:          setting.ErrLoneQuote,
		clean + "'\n":        setting.ErrLoneQuote,
		clean + "\u200b":     setting.ErrNotText,
		clean + "\n" + clean: setting.ErrNotText,
		"\xff\xfes\x00e\x00": setting.ErrNotText,
	} {
		got, err := setting.Tidy(saved)
		require.ErrorIs(t, err, want, saved)
		assert.Empty(t, got)
	}
}
