package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// formats are the functions that page.html calls.
var formats = template.FuncMap{
	"accepted": accepted,
	"outcome":  outcome,
	"clock":    func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
	"day":      func(t time.Time) string { return t.Local().Format("2 Jan 15:04") },
	"took":     func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) },
	"minutes":  func(d time.Duration) string { return strings.TrimSuffix(d.String(), "0s") },
	"words":    func(status string) string { return strings.ToLower(strings.ReplaceAll(status, "_", " ")) },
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
	return fmt.Sprint(a.StatusCode, " ", http.StatusText(a.StatusCode))
}
