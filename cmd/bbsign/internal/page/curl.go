package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// Curl returns a command for a POSIX shell that repeats the delivery. Its signature
// changes once a minute, so that it is fresh and yet holds still to be selected.
func (d delivery) Curl() string {
	event := &events.Unknown{Meta: events.Meta{EventID: d.EventID, Type: d.Type, Raw: []byte(d.Body)}}
	r := bbsigntest.NewRequest(d.To.URL(), event, d.To.Secret(),
		bbsigntest.WithOldSecret(d.To.State().OldSecret), bbsigntest.WithSignedAt(time.Now().Truncate(time.Minute)))

	lines := []string{"printf " + printfFormat(d.Body) + " |\n  curl --include --globoff --data-binary @-"}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		lines = append(lines, "--header "+quoted(name+": "+r.Header.Get(name)))
	}
	return strings.Join(append(lines, quoted(r.URL.String())), " \\\n  ")
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// printfFormat returns a format that prints text. It is plain ASCII, which no clipboard
// or terminal changes on the way.
func printfFormat(text string) string {
	var format []byte
	for _, b := range []byte(text) {
		switch {
		case b == '%', b == '\\':
			format = append(format, b, b)
		case b < ' ', b > '~':
			format = fmt.Appendf(format, `\%03o`, b)
		default:
			format = append(format, b)
		}
	}
	return quoted(string(format))
}
