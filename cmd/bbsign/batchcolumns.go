package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/sheet"
)

const (
	columnHelp = "key, title, file (file2, …), signer1_name, signer1_email (signer2_…), " +
		"and optionally expires, sequential, otp, workspace and label:KEY"
	labelColumn = "label:"
)

var (
	wordBreaks     = regexp.MustCompile(`[\s\p{Zs}_-]+`)
	fileColumn     = regexp.MustCompile(`^file([1-9]\d?)?$`)
	signerColumn   = regexp.MustCompile(`^signer([1-9]\d?)(name|email)$`)
	numberedColumn = regexp.MustCompile(`^(?:file|signer)(\d+)`)
)

// columnName returns a heading as the manual spells it, or no text if it is unknown.
func columnName(heading string) string {
	heading = strings.ToLower(heading)
	if word, key, ok := strings.Cut(heading, ":"); ok && strings.TrimSpace(word) == "label" && strings.TrimSpace(key) != "" {
		return labelColumn + strings.TrimSpace(key)
	}
	name := wordBreaks.ReplaceAllString(heading, "")
	switch {
	case name == "file1":
		return "file"
	case signerColumn.MatchString(name):
		return signerColumn.ReplaceAllString(name, "signer${1}_$2")
	case fileColumn.MatchString(name), slices.Contains([]string{"key", "title", "expires", "sequential", "otp", "workspace"}, name):
		return name
	}
	return ""
}

// isBatchHeader wants three known headings, since a note above the header may have one or two.
func isBatchHeader(cells []sheet.Cell) bool {
	known := 0
	for _, cell := range cells {
		if columnName(cell.Text) != "" {
			known++
		}
	}
	return known >= 3
}

type columns struct {
	names   []string // empty for a column with no heading
	highest int      // the largest number of a file or a signer
}

func readColumns(header sheet.Row) (columns, error) {
	names, highest := make([]string, len(header.Cells)), 1
	var faults []error
	for i, cell := range header.Cells {
		name := columnName(cell.Text)
		switch {
		case cell.Text == "":
		case name == "":
			faults = append(faults, fmt.Errorf("row %d, column %q: there is no such column", header.Number, cell.Text))
		case slices.Contains(names, name):
			faults = append(faults, fmt.Errorf("row %d, column %s: it is there twice", header.Number, name))
		}
		if m := numberedColumn.FindStringSubmatch(name); m != nil {
			n, _ := strconv.Atoi(m[1]) // it is two digits at most
			highest = max(highest, n)
		}
		names[i] = name
	}
	for _, name := range []string{"key", "title", "file", "signer1_name", "signer1_email"} {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("row %d: the column %s is missing", header.Number, name))
		}
	}
	if faults != nil {
		return columns{}, fmt.Errorf("%w\nThe columns are %s", errors.Join(faults...), columnHelp)
	}
	return columns{names, highest}, nil
}
