package spreadsheet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/spreadsheet"
)

func TestFormulasBecomeText(t *testing.T) {
	for value, want := range map[string]string{
		"=1+1":             "'=1+1",
		"+57 300":          "'+57 300",
		"-2":               "'-2",
		"@SUM(A1)":         "'@SUM(A1)",
		"  =1":             "'  =1",
		"\t=1":             "\t'=1",
		"＝1":               "'＝1",
		"Nora;=1+1":        "Nora;'=1+1",
		"Nora\n=1+1":       "Nora\n'=1+1",
		`Nora;"=1+1"`:      `Nora;'"=1+1"`,
		"Ana-María Peña":   "Ana-María Peña",
		"nora@example.com": "nora@example.com",
		"":                 "",
	} {
		assert.Equal(t, want, spreadsheet.Text(value))
	}
}

func TestWriteCSV(t *testing.T) {
	var out strings.Builder
	require.NoError(t, spreadsheet.WriteCSV(&out, [][]string{{"name", "title"}, {"Peña, Ana", "=1+1"}}))
	assert.Equal(t, "\ufeffname,title\n\"Peña, Ana\",'=1+1\n", out.String())
}
