package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
	// keptAsText is how people stop a spreadsheet from making a number of 007: ="007" or '007.
	keptAsText = regexp.MustCompile(`^\s*(?:="([^"]*)"|'(\d+))\s*$`)
)

func readCSV(data []byte, isHeader func([]Cell) bool) (*Table, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	text := lineEnds.Replace(string(data))
	if i := strings.IndexAny(text, "\x00\ufffd"); i >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8, but perhaps Windows-1252: save the sheet as \"CSV UTF-8\" or as xlsx", 1+strings.Count(text[:i], "\n"))
	}
	for _, separator := range ",;\t|" {
		if table, err := readSeparated(text, separator, isHeader); !errors.Is(err, ErrNoHeader) {
			return table, err
		}
	}
	return nil, ErrNoHeader
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func readSeparated(text string, separator rune, isHeader func([]Cell) bool) (*Table, error) {
	r := newReader(text, separator)
	r.LazyQuotes = true // for a title, and for Ana "Nita" Ruiz
	b := builder{isHeader: isHeader}
	for breaks := 0; ; { // line breaks inside values, which start no row
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return b.finish()
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		number, aboveHeader := line-breaks, b.table == nil
		cells := make([]Cell, len(fields))
		for i, field := range fields {
			breaks += strings.Count(field, "\n")
			cells[i].Text = keptAsText.ReplaceAllString(field, "$1$2")
		}
		if err := b.add(number, cells); err != nil {
			return nil, err
		}
		if aboveHeader && b.table != nil {
			if err := checkQuotes(text[r.InputOffset():], separator, line); err != nil {
				return nil, err
			}
		}
	}
}

// checkQuotes refuses a value that starts with a quote and does not end with one, which
// would swallow the cells and rows after it.
func checkQuotes(rows string, separator rune, linesAbove int) error {
	for r := newReader(rows, separator); ; {
		_, err := r.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrQuote) {
			return fmt.Errorf("line %d: a value starts with a quote and does not end with one", linesAbove+bad.StartLine)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
	}
}
