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

// fit checks that the range lies in the file, and that its gap starts where a signature's value does.
func (r byteRange) fit(file *io.SectionReader) error {
	switch size := r.gapEnd - r.gapStart; {
	case r.start != 0:
		return broken("it leaves out the first %d bytes", r.start)
	case r.end > file.Size():
		return broken("the file is cut short: it has %d of %d bytes", file.Size(), r.end)
	case size < 2:
		return broken("it leaves no room for its value")
	case size > maxGap:
		return unreadable("its value takes %d bytes, and the limit is %d", size, maxGap)
	}

	lead := make([]byte, min(r.gapStart, margin)+1)
	if err := readAt(file, lead, r.gapStart+1-int64(len(lead))); err != nil {
		return err
	}
	key, opens := bytes.CutSuffix(lead, []byte("<"))
	if !opens || !bytes.HasSuffix(bytes.TrimRight(key, space), []byte("/Contents")) {
		return broken("its value is not where it should be, so bytes were added or removed before it")
	}
	return nil
}

// seal checks the signature in the gap against the bytes around it.
func (r byteRange) seal(file *io.SectionReader) (*Seal, error) {
	text := make([]byte, r.gapEnd-r.gapStart)
	if err := readAt(file, text, r.gapStart); err != nil {
		return nil, err
	}
	digits, closes := bytes.CutSuffix(text[len("<"):], []byte(">"))
	value, err := hex.AppendDecode(nil, digits)
	if !closes || err != nil {
		return nil, broken("the bytes that it leaves out are not exactly one hex string")
	}
	return check(value, signedBytes{io.NewSectionReader(file, 0, r.gapStart), io.NewSectionReader(file, r.gapEnd, r.end-r.gapEnd)})
}
