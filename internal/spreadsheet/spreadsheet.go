// Package spreadsheet writes CSV that people will open in a spreadsheet.
package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
)

// formula matches where a spreadsheet would start a formula. That is not only
// the start of a value: where the list separator is a semicolon, as in Spanish,
// a semicolon, a tab or a line break inside a value starts another cell.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\p{Zs}"]*[-=+@－＝＋＠])`)

// Text puts an apostrophe before whatever a spreadsheet would run as a formula.
func Text(value string) string {
	return formula.ReplaceAllString(value, "$1'$2")
}

// WriteCSV writes the rows with every value passed through [Text]. It starts
// with a byte order mark, without which Excel garbles accented names.
func WriteCSV(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = Text(value)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
