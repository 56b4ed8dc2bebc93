// Package pdf writes the small PDF files that the emulator hands out.
package pdf

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Page returns a PDF of one A4 page that shows text, line by line. A character
// outside Latin-1 shows as a question mark.
func Page(text string) []byte {
	content := []byte("BT /F1 12 Tf 16 TL 56 786 Td\n")
	for line := range strings.Lines(text) {
		content = fmt.Appendf(content, "(%s) Tj T*\n", literal(strings.TrimRight(line, "\r\n")))
	}
	content = append(content, "ET"...)

	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	}
	file := []byte("%PDF-1.4\n")
	xref := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		xref = fmt.Appendf(xref, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	trailer := fmt.Appendf(nil, "trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, len(file))
	return slices.Concat(file, xref, trailer)
}

// literal returns text as the inside of a PDF string, which is plain ASCII.
func literal(text string) []byte {
	var out []byte
	for _, r := range text {
		switch {
		case r > unicode.MaxLatin1 || unicode.IsControl(r):
			out = append(out, '?')
		case r > unicode.MaxASCII || strings.ContainsRune(`()\`, r):
			out = fmt.Appendf(out, `\%03o`, r)
		default:
			out = append(out, byte(r))
		}
	}
	return out
}

var startxref = regexp.MustCompile(`^startxref\s+\d+`)

// Annotate returns a copy of file with a comment for each note at its end. The
// pointer to the cross-reference table is repeated after them, where readers look
// for it, so the copy is as valid as file.
func Annotate(file []byte, notes ...string) []byte {
	tail := []byte("\n")
	for _, note := range notes {
		tail = fmt.Appendf(tail, "%% %s\n", literal(note))
	}
	if last := bytes.LastIndex(file, []byte("startxref")); last >= 0 {
		tail = append(tail, startxref.Find(file[last:])...)
	}
	return slices.Concat(file, tail, []byte("\n%%EOF\n"))
}
