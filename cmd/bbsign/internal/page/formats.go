package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// formats are the functions that the templates call.
var formats = template.FuncMap{
	"accepted": accepted,
	"outcome":  outcome,
	"span":     span,
	"words":    words,
	"date":     func(t time.Time) string { return t.Local().Format("2 Jan 2006 15:04") },
	"moment":   func(t time.Time) string { return t.Local().Format("2 Jan 15:04:05") },
	"fully":    func(t time.Time) string { return t.Local().Format("2 Jan 2006 15:04:05 MST") },
	"took":     func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) },
	"headers": func(h http.Header) (string, error) {
		var lines strings.Builder
		err := h.Write(&lines)
		return strings.ReplaceAll(lines.String(), "\r", ""), err
	},
	"indented": func(body string) (string, error) {
		var indented bytes.Buffer
		err := json.Indent(&indented, []byte(body), "", "  ")
		return indented.String(), err
	},
}

func accepted(a bbsigntest.Attempt) bool { return a.StatusCode/100 == 2 }

func outcome(a bbsigntest.Attempt) string {
	if a.Err != nil {
		return a.Err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(a.StatusCode, " ", http.StatusText(a.StatusCode)))
}

// words turns IN_PROGRESS into "in progress".
func words(status string) string { return strings.ToLower(strings.ReplaceAll(status, "_", " ")) }

// span returns the two largest units of d, such as "2 d 5 h" or "30 min".
func span(d time.Duration) string {
	d = d.Round(time.Second)
	var parts []string
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "min"}, {time.Second, "s"}} {
		if d >= unit.length && len(parts) < 2 {
			parts = append(parts, fmt.Sprint(int64(d/unit.length), " ", unit.name))
			d %= unit.length
		}
	}
	return cmp.Or(strings.Join(parts, " "), "0 s")
}
