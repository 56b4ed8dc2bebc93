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
		return nil, fmt.Errorf("row %d is not UTF-8, but perhaps Windows-1252: save the sheet as \"CSV UTF-8\" or as xlsx", 1+strings.Count(text[:i], "\n"))
	}
	for _, separator := range ",;\t|" {
		if table, err := readSeparated(text, separator, isHeader); !errors.Is(err, ErrNoHeader) {
			return table, err
		}
	}
	return nil, ErrNoHeader
}

func readSeparated(text string, separator rune, isHeader func([]Cell) bool) (*Table, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.LazyQuotes = separator, -1, separator != '\t', true
	b := builder{isHeader: isHeader}
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return b.finish()
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		cells := make([]Cell, len(fields))
		for i, field := range fields {
			// After a quote that is never closed, the rows that follow become part of this value.
			if _, below, _ := strings.Cut(field, "\n"); b.table != nil && strings.Count(below, string(separator)) >= len(b.table.Header.Cells)/2 {
				return nil, fmt.Errorf("row %d, column %d: a quote is opened and not closed", line, i+1)
			}
			cells[i].Text = keptAsText.ReplaceAllString(field, "$1$2")
		}
		if err := b.add(line, cells); err != nil {
			return nil, err
		}
	}
}
