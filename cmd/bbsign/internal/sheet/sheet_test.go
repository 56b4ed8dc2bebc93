package sheet_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/sheet"
)

func isHeader(cells []sheet.Cell) bool { return cells[0].Text == "key" }

func TestCSVAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("key\tname\r\n007\t\"Peña, \"\"Ana\"\"\"\r\n")
	require.NoError(t, err)
	for text, number := range map[string]int{
		"key,name\n007,\"Peña, \"\"Ana\"\"\"":                          2,
		"\ufeffsep=;\r\n\r\nkey;name;\r\n;;\r\n007;Peña, \"Ana\";\r\n": 5,
		"key,name\r'007, \"Peña, \"\"Ana\"\"\"\r":                      2,
		utf16: 2,
	} {
		table, err := sheet.Read(strings.NewReader(text), "", isHeader)
		require.NoError(t, err, text)
		assert.Equal(t, []sheet.Row{{Number: number, Cells: []sheet.Cell{{Text: "007"}, {Text: `Peña, "Ana"`}}}}, table.Rows)
	}
}

func TestWhatCannotBeReadNamesTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"line 2 is not UTF-8":           "key,name\n1,Pe\xf1a\n",
		"line 3: a value starts":        "key,name\n1,A\n2,\"Big\" lease\n",
		"line 2: a value starts":        "key,name\n1,\"Ana\n2,Luis\n",
		"no header":                     "1,Ana\n",
		"xls file":                      "\xd0\xcf\x11\xe0",
		"cannot be read as xlsx":        "PK\x03\x04",
		"more than 10000 rows":          "key,name\n" + strings.Repeat("1,Ana\n", sheet.MaxRows+1),
		"row 2 has more than 200 colum": "key,name\n" + strings.Repeat("1,", 300),
	} {
		_, err := sheet.Read(strings.NewReader(text), "", isHeader)
		assert.ErrorContains(t, err, want)
	}
}

func saved(t *testing.T, book *excelize.File) *bytes.Buffer {
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return data
}

func TestAWorkbookKeepsLeadingZerosAndTheRightDay(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		require.NoError(t, book.SetCellStr("Sheet1", "A1", "Leases"))
		require.NoError(t, book.SetSheetRow("Sheet1", "A3", &[]string{"key", "expires"}))
		require.NoError(t, book.SetCellInt("Sheet1", "A5", 7))
		require.NoError(t, book.SetCellValue("Sheet1", "B5", time.Date(2027, time.April, 3, 0, 0, 0, 0, time.UTC)))
		for cell, format := range map[string]string{"A5": "000", "B5": "dd/mm/yyyy"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
		}
		table, err := sheet.Read(saved(t, book), "", isHeader)
		require.NoError(t, err)
		assert.Equal(t, []sheet.Row{{Number: 5, Cells: []sheet.Cell{{Text: "007"}, {Text: "03/04/2027", Date: "2027-04-03 00:00:00"}}}}, table.Rows)
	}
}

func TestTheWorksheetIsTheOneWithATable(t *testing.T) {
	book := excelize.NewFile()
	add := func(name string) {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetCol(name, "A1", &[]string{"key", name}))
	}
	add("March")
	table, err := sheet.Read(saved(t, book), "", isHeader)
	require.NoError(t, err)
	assert.Equal(t, "March", table.Rows[0].Cells[0].Text)

	add("April")
	_, err = sheet.Read(saved(t, book), "", isHeader)
	require.ErrorContains(t, err, `["March" "April"] each hold a table`)
	table, err = sheet.Read(saved(t, book), "april", isHeader)
	require.NoError(t, err)
	assert.Equal(t, "April", table.Rows[0].Cells[0].Text)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("\ufeffsep=;\r\nkey;name\r\n007;\"Ana\"\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if table, err := sheet.Read(bytes.NewReader(data), "", isHeader); err == nil {
			for _, row := range table.Rows {
				require.Greater(t, row.Number, table.Header.Number)
				require.NotEmpty(t, row.Cells)
			}
		}
	})
}

func TestALineBreakInACellStartsNoRow(t *testing.T) {
	table, err := sheet.Read(strings.NewReader("key,title\n1,\"Lease\nFlat 4B, High St, London\"\n\n2,Loan\n"), "", isHeader)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 4}, []int{table.Rows[0].Number, table.Rows[1].Number})
}

func TestAMergedCellBelongsToEachOfItsRows(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "A1", &[]string{"key", "a", "b", "c"}))
	require.NoError(t, book.SetSheetCol("Sheet1", "B1", &[]string{"landlord", "Ana"}))
	require.NoError(t, book.MergeCell("Sheet1", "B2", "B3"))
	table, err := sheet.Read(saved(t, book), "", isHeader)
	require.NoError(t, err)
	assert.Equal(t, []sheet.Cell{{Text: "b"}, {Text: "Ana"}}, table.Rows[1].Cells)
	assert.Equal(t, []sheet.Cell{{Text: "c"}}, table.Rows[2].Cells)
}

func TestAFormulaWithNoStoredResultIsNotTakenForEmpty(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"key", "name"}))
	require.NoError(t, book.SetCellStr("Sheet1", "A2", "a"))
	require.NoError(t, book.SetCellFormula("Sheet1", "B2", `IF(A2="a","","Ana")`))
	_, err := sheet.Read(saved(t, book), "", isHeader)
	require.NoError(t, err)
	require.NoError(t, book.SetCellStr("Sheet1", "A2", "b"))
	_, err = sheet.Read(saved(t, book), "", isHeader)
	assert.ErrorContains(t, err, "cell B2 has a formula with no stored result")
}
