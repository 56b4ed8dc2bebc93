package seal

import (
	"bytes"
	"encoding/hex"
	"io"
)

// maxGap is the most room that a seal's value may take in a file, with its padding.
const maxGap = 1 << 20

// A byteRange is what a signature claims to cover: the bytes from start to end, except
// for a gap that holds the signature's own value.
type byteRange struct {
	start, gapStart, gapEnd, end int64
	// inStream is set when the claim stands in a stream, as the text of a page does.
	inStream bool
}

// value returns the bytes that the gap spells.
func (r byteRange) value(file *io.SectionReader) ([]byte, error) {
	switch size := r.gapEnd - r.gapStart; {
	case r.start != 0:
		return nil, broken("it leaves out the first %d bytes", r.start)
	case r.end > file.Size():
		return nil, broken("the file is cut short: it has %d of %d bytes", file.Size(), r.end)
	case size < 2 || size > maxGap:
		return nil, broken("its value takes %d bytes, and the limit is %d", size, maxGap)
	}

	lead := make([]byte, min(r.gapStart, margin)+1)
	if err := readAt(file, lead, r.gapStart+1-int64(len(lead))); err != nil {
		return nil, err
	}
	key, opens := bytes.CutSuffix(lead, []byte("<"))
	if !opens || !bytes.HasSuffix(bytes.TrimRight(key, space), []byte("/Contents")) {
		return nil, broken("its value is not where it should be, so bytes were added or removed before it")
	}
	return readHex(file, r.gapStart+1, r.gapEnd)
}

// readHex decodes the digits and the closing > of a hex string.
func readHex(file *io.SectionReader, from, to int64) ([]byte, error) {
	text := make([]byte, to-from)
	if err := readAt(file, text, from); err != nil {
		return nil, err
	}
	digits, closes := bytes.CutSuffix(text, []byte(">"))
	value, err := hex.AppendDecode(nil, digits)
	if !closes || err != nil {
		return nil, broken("the bytes that it leaves out are not exactly one hex string")
	}
	return value, nil
}

// covered returns the signed bytes.
func (r byteRange) covered(file *io.SectionReader) signedBytes {
	return signedBytes{io.NewSectionReader(file, 0, r.gapStart), io.NewSectionReader(file, r.gapEnd, r.end-r.gapEnd)}
}
