package seal

import "bytes"

// maxDepth is how deeply a signature's parts may nest. One with a time-stamp nests about 20 deep.
const maxDepth = 48

// berSize returns the size of the BER value at the start of b, if each part of it lies
// inside its parent. pkcs7 reports no size, and takes exponential time over parts that overlap.
func berSize(b []byte, depth int) (size int, ok bool) {
	const longTag, constructed, longLength = 0x1f, 0x20, 0x80
	if len(b) < 2 || depth == 0 || b[0] == 0 || b[0]&longTag == longTag {
		return 0, false
	}
	size, length, indefinite := 2, int(b[1]), b[1] == longLength
	if length > longLength {
		if size += length - longLength; size > min(5, len(b)) {
			return 0, false
		}
		length = 0
		for _, digit := range b[2:size] {
			length = length<<8 | int(digit)
		}
	}
	if !indefinite {
		if size+length > len(b) {
			return 0, false
		}
		b = b[:size+length]
	}
	if b[0]&constructed == 0 {
		return len(b), !indefinite
	}
	for size < len(b) {
		part, ok := berSize(b[size:], depth-1)
		if !ok {
			return 0, false
		}
		if size += part; indefinite && bytes.HasPrefix(b[size:], []byte{0, 0}) {
			return size + 2, true
		}
	}
	return size, !indefinite
}
