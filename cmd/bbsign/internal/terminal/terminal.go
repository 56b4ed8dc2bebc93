// Package terminal writes text that came from outside so that it cannot move the
// cursor, recolour the screen or reorder a line.
package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Line returns text as one line, with each control character spelt as \uXXXX.
func Line(text string) string { return escape(text, isControl) }

// Guard returns a writer that spells out every control character but newline and
// tab. JSON that passes through it keeps its meaning.
func Guard(w io.Writer) io.Writer { return guard{w} }

type guard struct{ w io.Writer }

func (g guard) Write(p []byte) (int, error) {
	safe := escape(string(p), func(r rune) bool { return r != '\n' && r != '\t' && isControl(r) })
	if _, err := io.WriteString(g.w, safe); err != nil {
		return 0, err
	}
	return len(p), nil
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(text string, unsafe func(rune) bool) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text { // a byte that is not UTF-8 becomes U+FFFD
		if unsafe(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Table writes rows in aligned columns, with each cell made a [Line].
func Table(w io.Writer, rows [][]string) error {
	var table strings.Builder // tabwriter makes several writes for each cell
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Line(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, table.String())
	return err
}

// JSON writes value as indented JSON.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
