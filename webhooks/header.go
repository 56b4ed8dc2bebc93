package webhooks

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
)

var (
	errTimeCount = fmt.Errorf("%w: it must have exactly one t", ErrSignatureMalformed)
	errTimeForm  = fmt.Errorf("%w: t is not a Unix time in whole seconds", ErrSignatureMalformed)
	errNoV1      = fmt.Errorf("%w: it has no v1 of 64 hex digits", ErrSignatureMalformed)
)

// A header is a well-formed value of SignatureHeader.
type header struct {
	text string
	t    string // as written, since that is what was signed
	unix int64
}

func parseHeader(text string) (header, error) {
	if strings.TrimSpace(text) == "" {
		return header{}, ErrSignatureMissing
	}
	h, times, hasV1 := header{text: text}, 0, false
	for scheme, value := range elements(text) {
		switch {
		case scheme == "t":
			h.t = value
			times++
		case scheme == "v1" && !hasV1:
			_, hasV1 = decodeMAC(value)
		}
	}
	if times != 1 {
		return header{}, errTimeCount
	}
	unix, err := strconv.ParseUint(h.t, 10, 62) // leaves room to subtract any clock
	if err != nil {
		return header{}, errTimeForm
	}
	if !hasV1 {
		return header{}, errNoV1
	}
	h.unix = int64(unix)
	return h, nil
}

// elements yields the scheme and value of each comma-separated element.
func elements(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for text != "" {
			var element string
			element, text, _ = strings.Cut(text, ",")
			scheme, value, _ := strings.Cut(element, "=")
			if !yield(strings.TrimSpace(scheme), strings.TrimSpace(value)) {
				return
			}
		}
	}
}

func decodeMAC(value string) (sum [sha256.Size]byte, ok bool) {
	if len(value) != 2*sha256.Size {
		return sum, false
	}
	_, err := hex.Decode(sum[:], []byte(value))
	return sum, err == nil
}

func (h header) fresh(tolerance time.Duration, now time.Time) bool {
	age, window := now.Unix()-h.unix, int64(tolerance/time.Second)
	return tolerance >= 0 && -window <= age && age <= window
}

func (h header) staleError(now time.Time) error {
	off, side := now.Unix()-h.unix, "behind"
	if off < 0 {
		off, side = -off, "ahead of"
	}
	return fmt.Errorf("%w: its time is %d s %s this clock, and %.0f s is allowed", ErrSignatureStale, off, side, Tolerance.Seconds())
}
