// Package sheet reads a table from a CSV or xlsx file, as people save them.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// The limits of a table. Empty rows do not count.
const (
	MaxRows    = 10_000
	maxColumns = 200
	maxBytes   = 32 << 20
	// headerWithin is how many rows of titles and notes may stand above the header.
	headerWithin = 50
)

// ErrNoHeader means that no row looks like the header.
var ErrNoHeader = errors.New("it has no header row")

// A Table is a header and the rows below it that are not empty.
type Table struct {
	Header Row
	Rows   []Row
}

// A Row may be shorter or longer than the header.
type Row struct {
	// Number counts from 1, as the spreadsheet does.
	Number int
	Cells  []Cell
}

// A Cell is a value with no white space around it.
type Cell struct {
	// Text is what the spreadsheet shows.
	Text string
	// Date is the cell's day and time, as 2027-03-31 17:00:00, if a workbook holds it as a date.
	Date string
}

// Read reads the table whose header is the first row that isHeader accepts. It tells a
// workbook from CSV by its content. worksheet may be empty unless several hold a table.
func Read(r io.Reader, worksheet string, isHeader func([]Cell) bool) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, fmt.Errorf("it is larger than %d MB: split it", maxBytes>>20)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an xls file, or has a password: save it as xlsx with none, or as CSV UTF-8")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, worksheet, isHeader)
	}
	return readCSV(data, isHeader)
}

// A builder makes a table of rows as they are read.
type builder struct {
	isHeader func([]Cell) bool
	table    *Table
	above    int
}

func (b *builder) add(number int, cells []Cell) error {
	for i := range cells {
		cells[i].Text = setting.TrimCopied(cells[i].Text)
	}
	for len(cells) > 0 && cells[len(cells)-1].Text == "" {
		cells = cells[:len(cells)-1]
	}
	switch {
	case len(cells) == 0:
	case b.table == nil && !b.isHeader(cells):
		if b.above++; b.above > headerWithin {
			return ErrNoHeader
		}
	case len(cells) > maxColumns:
		return fmt.Errorf("row %d has more than %d columns", number, maxColumns)
	case b.table == nil:
		b.table = &Table{Header: Row{number, cells}}
	case len(b.table.Rows) == MaxRows:
		return fmt.Errorf("it has more than %d rows: split it", MaxRows)
	default:
		b.table.Rows = append(b.table.Rows, Row{number, slices.Clone(cells)})
	}
	return nil
}

func (b *builder) finish() (*Table, error) {
	if b.table == nil {
		return nil, ErrNoHeader
	}
	return b.table, nil
}
