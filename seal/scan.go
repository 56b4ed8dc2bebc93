package seal

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
)

const (
	chunkSize = 64 << 10
	margin    = 256 // read on each side of a chunk, so that no keyword is cut in two
	space     = "\x00\t\n\f\r "
)

var byteRangePattern = regexp.MustCompile(`^/ByteRange\s*\[\s*(\d{1,15})\s+(\d{1,15})\s+(\d{1,15})\s+(\d{1,15})\s*\]`)

// byteRanges yields each /ByteRange entry of a file, from the last to the first. A
// signature's entry is never compressed, so finding it needs no PDF parser.
func byteRanges(file *io.SectionReader) iter.Seq2[byteRange, error] {
	return func(yield func(byteRange, error) bool) {
		buffer := make([]byte, min(file.Size(), chunkSize+2*margin))
		var found []int
		streams := 0 // how many enclose this place: an attached PDF has streams of its own
		for end := file.Size(); end > 0; end -= chunkSize {
			start := max(0, end-chunkSize)
			from := max(0, start-margin)
			text := buffer[:min(file.Size(), end+margin)-from]
			if err := readAt(file, text, from); err != nil {
				yield(byteRange{}, err)
				return
			}
			found = appendIndexes(appendIndexes(found[:0], text, "stream"), text, "/ByteRange")
			slices.Sort(found)
			for _, i := range slices.Backward(found) {
				before := text[max(0, i-margin):i]
				switch at := from + int64(i); {
				case at < start || at >= end: // it belongs to the next chunk, or to the last
				case text[i] == '/':
					if r, ok := parseByteRange(text[i:min(len(text), i+margin)], streams > 0); ok && !yield(r, nil) {
						return
					}
				case bytes.HasSuffix(before, []byte("end")):
					streams++
				case bytes.HasSuffix(bytes.TrimRight(before, space), []byte(">>")):
					streams = max(0, streams-1)
				}
			}
		}
	}
}

func appendIndexes(indexes []int, text []byte, word string) []int {
	for from := 0; ; from += len(word) {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return indexes
		}
		from += i
		indexes = append(indexes, from)
	}
}

func parseByteRange(text []byte, inStream bool) (byteRange, bool) {
	match := byteRangePattern.FindSubmatch(text)
	if match == nil {
		return byteRange{}, false
	}
	var n [4]int64
	for i := range n {
		n[i], _ = strconv.ParseInt(string(match[i+1]), 10, 64) // 15 digits always fit
	}
	return byteRange{start: n[0], gapStart: n[0] + n[1], gapEnd: n[2], end: n[2] + n[3], inStream: inStream}, true
}

func readAt(file *io.SectionReader, into []byte, offset int64) error {
	if n, err := file.ReadAt(into, offset); n < len(into) {
		return readFailure(err)
	}
	return nil
}

func readFailure(err error) error {
	if err == io.EOF { //nolint:errorlint // a reader returns io.EOF itself
		return fmt.Errorf("seal: the file is shorter than its given size: %w", io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("seal: reading the file: %w", err)
}
