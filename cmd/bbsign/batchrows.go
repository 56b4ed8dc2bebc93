package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/sheet"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// A batchRow is one row of a sheet, and what became of it.
type batchRow struct {
	Row     int                           `json:"row"`
	Key     string                        `json:"key"`
	Result  rowResult                     `json:"result"`
	ID      string                        `json:"id,omitzero"`
	Status  events.EnvelopeStatus         `json:"status,omitzero"`
	Note    string                        `json:"note,omitzero"`
	Error   string                        `json:"error,omitzero"`
	Request *client.CreateEnvelopeRequest `json:"request,omitzero"` // in a dry run

	order     *order
	workspace string
	digest    []byte // of its contract, if its key is new
	faults    []error
}

type rowResult string

const (
	rowNotSent    rowResult = "not sent"
	rowSent       rowResult = "sent"
	rowSentBefore rowResult = "sent before"
	rowCancelled  rowResult = "cancelled"
	rowDraft      rowResult = "draft"   // billed, but not sent
	rowPending    rowResult = "pending" // a create had no answer
	rowFailed     rowResult = "failed"
)

func (r *batchRow) place(column string) string {
	return fmt.Sprintf("row %d, column %s", r.Row, column)
}

// fault notes err, unless it is nil.
func (r *batchRow) fault(column string, err error) {
	if err != nil {
		r.faults = append(r.faults, fmt.Errorf("%s: %w", r.place(column), err))
	}
}

// readBatch fails only if the sheet as a whole is wrong. Each row holds its own faults.
func readBatch(path, worksheet string) ([]*batchRow, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	table, err := sheet.Read(file, worksheet, isBatchHeader)
	if errors.Is(err, sheet.ErrNoHeader) {
		err = fmt.Errorf("%w with the columns %s", err, columnHelp)
	} else if err == nil && len(table.Rows) == 0 {
		err = errors.New("it has no rows below its header")
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	columns, err := readColumns(table.Header)
	if err != nil {
		return nil, err
	}
	var rows []*batchRow
	firstWith := map[string]int{}
	for _, cells := range table.Rows {
		if isUnused(cells, columns) {
			continue
		}
		r := readRow(cells, columns, filepath.Dir(path))
		if first := firstWith[r.Key]; first == 0 {
			firstWith[r.Key] = r.Row
		} else if r.Key != "" {
			r.fault("key", fmt.Errorf("%q is also the key of row %d", r.Key, first))
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// isUnused finds a row that holds only check boxes, which people fill down a whole column.
func isUnused(source sheet.Row, columns columns) bool {
	for i, cell := range source.Cells {
		if cell.Text != "" && (i >= len(columns.names) || columns.names[i] != "sequential" && columns.names[i] != "otp") {
			return false
		}
	}
	return true
}

var (
	formulaError = regexp.MustCompile(`^#(N/A|N/D|[¡¿]?[A-Z/0]+[!?]|#+)$`)
	rounded      = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)
	// midnight is how programs write a date that has no time.
	midnight = regexp.MustCompile(`[ T]00:00(:00(\.0+)?)?$`)
)

func readRow(source sheet.Row, columns columns, folder string) *batchRow {
	r := &batchRow{Row: source.Number, Result: rowNotSent, order: newOrder()}
	cells := map[string]sheet.Cell{}
	for i, cell := range source.Cells {
		switch {
		case cell.Text == "":
		case i >= len(columns.names) || columns.names[i] == "":
			r.fault(fmt.Sprint(i+1), fmt.Errorf("%q is under no heading: in CSV, a value with the separator in it needs quotes", cell.Text))
		default:
			if cells[columns.names[i]] = cell; formulaError.MatchString(cell.Text) {
				r.fault(columns.names[i], fmt.Errorf("%s is a spreadsheet's error", cell.Text))
			} else if rounded.MatchString(cell.Text) {
				r.fault(columns.names[i], fmt.Errorf("%s is a number that the spreadsheet has rounded: format the column as text, and type it again", cell.Text))
			} else if key, ok := strings.CutPrefix(columns.names[i], labelColumn); ok {
				r.order.addLabel(r.place(columns.names[i]), key, cell.Text)
			}
		}
	}
	for field, column := range map[string]string{"key": "key", "Title": "title", "Files": "file", "Signers": "signer1_name", "Expires": "expires"} {
		r.order.places[field] = r.place(column)
	}
	r.Key, r.workspace, r.order.contract.Title = parseKey(cells["key"].Text), cells["workspace"].Text, cells["title"].Text
	r.readFilesAndSigners(cells, columns.highest, folder)
	r.readOptions(cells)
	return r
}

func (r *batchRow) readFilesAndSigners(cells map[string]sheet.Cell, highest int, folder string) {
	for n := 1; n <= highest; n++ {
		column := columnName(fmt.Sprint("file", n))
		if typed := cells[column].Text; typed != "" {
			path := filepath.FromSlash(strings.ReplaceAll(typed, `\`, "/")) // a sheet may come from Windows
			if !filepath.IsAbs(path) {
				path = filepath.Join(folder, path)
			}
			r.order.addFile(r.place(column), path)
		}
		name, email := fmt.Sprint("signer", n, "_name"), fmt.Sprint("signer", n, "_email")
		if signer := (send.Signer{Name: cells[name].Text, Email: cells[email].Text}); signer != (send.Signer{}) {
			if missing := len(r.order.contract.Signers) + 1; missing < n {
				r.fault(name, fmt.Errorf("signer%d is empty, so {{signer%d}} would mark nobody's place: move the signers to the left", missing, n))
			}
			r.order.addSigner(r.place(name), r.place(email), signer)
		}
	}
}

func (r *batchRow) readOptions(cells map[string]sheet.Cell) {
	c := &r.order.contract
	expires, err := parseMoment(midnight.ReplaceAllString(cmp.Or(cells["expires"].Date, cells["expires"].Text), ""), endOfDay)
	if r.fault("expires", err); expires != nil {
		c.Expires = *expires
	}
	sequential, err := parseYesNo(cells["sequential"].Text)
	r.fault("sequential", err)
	c.Sequential = sequential != nil && *sequential
	c.OTP, err = parseYesNo(cells["otp"].Text)
	r.fault("otp", err)
}
