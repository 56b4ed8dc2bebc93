package pdf

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Seal returns a copy of file with an update that signs all of it, by [Certificate].
//
// The signature is also entered in the file's catalog, where PDF readers look for it,
// unless the catalog is compressed or already has a form.
func Seal(file []byte, at time.Time) []byte {
	const rangeWidth = 48
	room := 2*len(Certificate().Raw) + 2048
	last := lastRevision(file)
	u := update{file: slices.Concat(file, []byte("\n")), header: last.header}

	u.add(last.size, 0, fmt.Sprintf("<< /Type /Sig /Filter /Adobe.PPKLite /SubFilter /adbe.pkcs7.detached /M (D:%sZ)\n/Contents <%s>\n/ByteRange %*s >>",
		at.UTC().Format("20060102150405"), bytes.Repeat([]byte("0"), room), rangeWidth, ""))
	gapStart := bytes.LastIndex(u.file, []byte("/Contents <")) + len("/Contents ")
	gapEnd := gapStart + room + len("<>")
	u.add(last.size+1, 0, fmt.Sprintf("<< /FT /Sig /T (Seal%d) /V %[1]d 0 R >>", last.size))
	if last.catalog != nil {
		u.add(last.root, last.generation, fmt.Sprintf("%s /AcroForm << /Fields [%d 0 R] /SigFlags 3 >> >>", last.catalog, last.size+1))
	}
	sealed := u.close(fmt.Sprintf("/Size %d %s", last.size+2, last.entries))

	copy(sealed[gapEnd+len("\n/ByteRange "):], fmt.Sprintf("[0 %d %d %d]", gapStart, gapEnd, len(sealed)-gapEnd))
	hash := sha256.New()
	hash.Write(sealed[:gapStart])
	hash.Write(sealed[gapEnd:])
	hex.Encode(sealed[gapStart+1:gapEnd-1], sign(hash.Sum(nil), at))
	return sealed
}

// An update adds objects to the end of a PDF.
type update struct {
	file, xref []byte
	header     int // the place of "%PDF-", from which offsets count
}

func (u *update) add(number, generation int, object string) {
	u.xref = fmt.Appendf(u.xref, "%d 1\n%010d %05d n \n", number, len(u.file)-u.header, generation)
	u.file = fmt.Appendf(u.file, "%d %d obj\n%s\nendobj\n", number, generation, object)
}

func (u *update) close(trailer string) []byte {
	return fmt.Appendf(u.file, "xref\n%strailer\n<< %s >>\nstartxref\n%d\n%%%%EOF\n", u.xref, trailer, len(u.file)-u.header)
}

// A revision is what an update needs to know of the file before it.
type revision struct {
	header, size     int
	root, generation int    // the catalog's object number and generation
	catalog          []byte // its dictionary without the closing >>, if a form can be added to it
	entries          []byte // those of the trailer that an update repeats, and /Prev
}

var (
	xrefOffset   = regexp.MustCompile(`^startxref\s+(\d+)`)
	sizeEntry    = regexp.MustCompile(`/Size\s+(\d+)`)
	rootEntry    = regexp.MustCompile(`/Root\s+(\d+)\s+(\d+)\s+R`)
	otherEntries = regexp.MustCompile(`/(Info|Encrypt)\s+\d+\s+\d+\s+R|/ID\s*\[\s*<\w*>\s*<\w*>\s*\]`)
	dictionary   = regexp.MustCompile(`(?s)^\d+ \d+ obj\s*(<<.*?)>>\s*endobj`)
)

// lastRevision reads the trailer that a file ends with. Tests also upload files that
// only start as a PDF does, so whatever is missing stays zero.
func lastRevision(file []byte) revision {
	r := revision{header: max(0, bytes.Index(file, []byte("%PDF-"))), size: 1}
	offset := xrefOffset.FindSubmatch(file[max(0, bytes.LastIndex(file, []byte("startxref"))):])
	if offset == nil || number(offset[1]) > len(file)-r.header {
		return r
	}
	trailer, _, _ := bytes.Cut(file[r.header+number(offset[1]):], []byte("startxref"))
	size, root := sizeEntry.FindSubmatch(trailer), rootEntry.FindSubmatch(trailer)
	if size == nil || root == nil {
		return r
	}
	r.size, r.root, r.generation = number(size[1]), number(root[1]), number(root[2])
	r.entries = fmt.Appendf(nil, "%s %s /Prev %s", root[0], bytes.Join(otherEntries.FindAll(trailer, -1), []byte(" ")), offset[1])
	if start := bytes.LastIndex(file, fmt.Appendf(nil, "\n%d %d obj", r.root, r.generation)); start >= 0 {
		if catalog := dictionary.FindSubmatch(file[start+1:]); catalog != nil && !bytes.Contains(catalog[1], []byte("/AcroForm")) {
			r.catalog = catalog[1]
		}
	}
	return r
}

func number(digits []byte) int {
	n, _ := strconv.Atoi(string(digits)) // too many digits give the largest int
	return n
}
