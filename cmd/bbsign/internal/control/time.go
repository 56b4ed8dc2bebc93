package control

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

const (
	day = 24 * time.Hour
	// maxAhead is twice bb-sign's longest retention.
	maxAhead = 20 * 365 * day
)

var daysAndRest = regexp.MustCompile(`^(?:(\d{1,4})d)?([\d.].*)?$`)

// ParseDuration reads a length of time as Go writes it, or with days in front: 90s, 2h30m, 31d.
func ParseDuration(text string) (time.Duration, error) {
	bare := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if parts := daysAndRest.FindStringSubmatch(bare); parts != nil && bare != "" {
		days, _ := strconv.Atoi(parts[1]) // none is zero
		if rest, err := time.ParseDuration(cmp.Or(parts[2], "0")); err == nil && rest <= maxAhead {
			return time.Duration(days)*day + rest, nil
		}
	}
	return 0, fmt.Errorf("%q is not a length of time such as 90s, 2h30m or 31d, of up to 20 years", text)
}

// Advance moves srv's time ahead by what [ParseDuration] reads.
func Advance(srv *bbsigntest.Server, by string) (time.Duration, error) {
	d, err := ParseDuration(by)
	if err != nil {
		return 0, err
	}
	if time.Until(srv.Now())+d > maxAhead {
		return 0, errors.New("the emulator's time can be 20 years ahead at most")
	}
	srv.Advance(d)
	return d, nil
}
