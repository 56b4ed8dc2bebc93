package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxUnpacked is also how much is held in memory, so that no name is left in a temporary file.
const maxUnpacked = 128 << 20

func readWorkbook(data []byte, worksheet string, isHeader func([]Cell) bool) (*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked,
		ShortDatePattern: "yyyy-mm-dd", // for a date that each computer shows in its own country's way
	})
	if err == nil && book.SheetCount == 0 {
		err = errors.New("it has no worksheet")
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as xlsx (%w): save it as that, or as CSV UTF-8", err)
	}
	defer func() { _ = book.Close() }() // it was only read
	if worksheet != "" {
		return readWorksheet(book, worksheet, isHeader)
	}
	var found *Table
	var names []string
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		table, err := readWorksheet(book, name, isHeader)
		if err == nil {
			found, names = table, append(names, name)
		} else if !errors.Is(err, ErrNoHeader) {
			return nil, fmt.Errorf("worksheet %q: %w", name, err)
		}
	}
	switch len(names) {
	case 0:
		return nil, ErrNoHeader
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("the worksheets %q each hold a table: choose one with --worksheet", names)
}

// readWorksheet reads each row twice: as it is shown, where a number may have its leading
// zeros, and as it is stored, where a date does not depend on a country's format.
func readWorksheet(book *excelize.File, name string, isHeader func([]Cell) bool) (*Table, error) {
	shown, err1 := book.Rows(name)
	stored, err2 := book.Rows(name)
	properties, err3 := book.GetWorkbookProps()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	b, blanks := builder{isHeader: isHeader}, blankChecker{book: book, worksheet: name}
	for number := 1; shown.Next() && stored.Next(); number++ {
		texts, err1 := shown.Columns()
		values, err2 := stored.Columns(excelize.Options{RawCellValue: true})
		if err := cmp.Or(err1, err2); err != nil {
			return nil, fmt.Errorf("row %d: %w", number, err)
		}
		cells := make([]Cell, len(texts))
		for i, text := range texts {
			cells[i].Text = text
			if text == "" && b.table != nil && i < len(b.table.Header.Cells) {
				if err := blanks.check(i+1, number); err != nil {
					return nil, err
				}
			}
			if i < len(values) && values[i] != text {
				cells[i].Date = dateOf(values[i], text, from1904)
			}
		}
		if err := b.add(number, cells); err != nil {
			return nil, err
		}
	}
	if err := shown.Error(); err != nil {
		return nil, err
	}
	table, err := b.finish()
	if err != nil {
		return nil, err
	}
	return table, fillMerged(book, name, table.Rows)
}

// fillMerged gives a cell that is merged over several rows to each of them.
func fillMerged(book *excelize.File, worksheet string, rows []Row) error {
	merged, err := book.GetMergeCells(worksheet, true)
	if err != nil {
		return err
	}
	for _, area := range merged {
		column, top, err1 := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, bottom, err2 := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		first, found := slices.BinarySearchFunc(rows, top, func(r Row, number int) int { return r.Number - number })
		if !found || column > len(rows[first].Cells) {
			continue
		}
		for i := first + 1; i < len(rows) && rows[i].Number <= bottom; i++ {
			rows[i].Cells = append(rows[i].Cells, make([]Cell, max(column-len(rows[i].Cells), 0))...)
			rows[i].Cells[column-1] = rows[first].Cells[column-1]
		}
	}
	return nil
}

// A blankChecker finds formulas that look empty only because the program that wrote the
// workbook did not work them out.
type blankChecker struct {
	book       *excelize.File
	worksheet  string
	calculated int
}

// maxCalculated is how many formulas are worked out, since each may search a whole worksheet.
const maxCalculated = 100

func (c *blankChecker) check(column, row int) error {
	cell, _ := excelize.CoordinatesToCellName(column, row) // they come from the worksheet
	if formula, err := c.book.GetCellFormula(c.worksheet, cell); formula == "" {
		return err
	}
	// A spreadsheet gives a formula whose result is empty text this type, but so do some scripts.
	kind, err := c.book.GetCellType(c.worksheet, cell)
	var result string
	if c.calculated++; c.calculated <= maxCalculated {
		result, _ = c.book.CalcCellValue(c.worksheet, cell) // not every function is known
	}
	if kind != excelize.CellTypeFormula || result != "" && !strings.HasPrefix(result, "#") {
		return fmt.Errorf("cell %s has a formula with no stored result: open the workbook in a spreadsheet, and save it", cell)
	}
	return err
}

// dateOf returns no text unless the value is a date, or a count of days that is not shown as a number.
func dateOf(value, shown string, from1904 bool) string {
	if _, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err == nil {
		return strings.TrimSuffix(value, "Z") // a workbook has no time zones
	}
	days, err := strconv.ParseFloat(value, 64)
	if _, notNumber := strconv.ParseFloat(strings.ReplaceAll(shown, ",", ""), 64); err != nil || notNumber == nil {
		return ""
	}
	t, err := excelize.ExcelDateToTime(days, from1904)
	if err != nil {
		return ""
	}
	return t.Round(time.Second).Format(time.DateTime)
}
