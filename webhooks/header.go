package webhooks

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var (
	errTimeCount = fmt.Errorf("%w: it must have exactly one t", ErrSignatureMalformed)
	errTimeForm  = fmt.Errorf("%w: t is not a Unix time in whole seconds", ErrSignatureMalformed)
	errNoV1      = fmt.Errorf("%w: it has no v1 of 64 hex digits", ErrSignatureMalformed)
)

type mac = [sha256.Size]byte

// A header is a well-formed value of SignatureHeader.
type header struct {
	t    string // as written, since that is what was signed
	unix int64
	macs []mac // the well-formed v1 values
}

// parseHeader appends the v1 values to room, so that the usual one or two need no allocation.
func parseHeader(text string, room []mac) (header, error) {
	if strings.TrimSpace(text) == "" {
		return header{}, ErrSignatureMissing
	}
	var t string
	times := 0
	for text != "" {
		var element string
		element, text, _ = strings.Cut(text, ",")
		scheme, value, _ := strings.Cut(element, "=")
		switch value = strings.TrimSpace(value); strings.TrimSpace(scheme) {
		case "t":
			t = value
			times++
		case "v1":
			if sum, ok := decodeMAC(value); ok {
				room = append(room, sum)
			}
		}
	}
	if times != 1 {
		return header{}, errTimeCount
	}
	unix, err := strconv.ParseUint(t, 10, 62) // leaves room to subtract any clock
	if err != nil {
		return header{}, errTimeForm
	}
	if len(room) == 0 {
		return header{}, errNoV1
	}
	return header{t, int64(unix), room}, nil
}

// parseFreshHeader is parseHeader for a signature that must be within [Tolerance] of now.
func parseFreshHeader(text string, now time.Time, room []mac) (header, error) {
	h, err := parseHeader(text, room)
	if err == nil && !h.fresh(Tolerance, now) {
		err = h.staleError(now)
	}
	return h, err
}

func decodeMAC(value string) (sum mac, ok bool) {
	if len(value) != 2*len(sum) {
		return sum, false
	}
	_, err := hex.Decode(sum[:], []byte(value))
	return sum, err == nil
}

func (h *header) fresh(tolerance time.Duration, now time.Time) bool {
	age, window := now.Unix()-h.unix, int64(tolerance/time.Second)
	return tolerance >= 0 && -window <= age && age <= window
}

func (h *header) staleError(now time.Time) error {
	off, side := now.Unix()-h.unix, "behind"
	if off < 0 {
		off, side = -off, "ahead of"
	}
	return fmt.Errorf("%w: its time is %d s %s this clock, and %.0f s is allowed", ErrSignatureStale, off, side, Tolerance.Seconds())
}
