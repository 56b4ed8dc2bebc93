package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// A capture is a delivery that someone saved, and the secret that should have signed it.
type capture struct {
	signature string
	body      []byte
	secret    string
}

type verdict struct {
	Verified bool        `json:"verified"`
	EventID  string      `json:"eventId,omitzero"`
	Type     events.Type `json:"type,omitzero"`
	Reasons  []string    `json:"reasons,omitzero"`
}

func (c capture) diagnose(ignoreAge bool) (v verdict) {
	_, err := webhooks.Parse(c.signature, c.body, c.secret)
	if errors.Is(err, webhooks.ErrSignatureMissing) || errors.Is(err, webhooks.ErrSignatureMalformed) {
		return verdict{Reasons: []string{"Header: " + cause(err) + ". Its form is t=<Unix seconds>,v1=<64 hex digits>."}}
	}
	if !c.matches() {
		v.Reasons = append(v.Reasons, c.whyNoMatch())
	}
	if errors.Is(err, webhooks.ErrSignatureStale) && !ignoreAge {
		v.Reasons = append(v.Reasons, "Age: "+cause(err)+". For an old capture pass --ignore-age; otherwise check the clock.")
	}
	if v.Verified = len(v.Reasons) == 0; !v.Verified {
		return v
	}
	event, err := events.Parse(c.body)
	if err != nil {
		v.Reasons = []string{"The signature is good, but the event cannot be read: " + err.Error()}
		return v
	}
	v.EventID, v.Type = event.Metadata().EventID, event.Metadata().Type
	return v
}

func cause(err error) string { return strings.TrimPrefix(err.Error(), "webhooks: ") }

// matches reports whether the signature is right, whatever its age.
func (c capture) matches() bool {
	return webhooks.VerifyAt(c.signature, c.body, c.secret, math.MaxInt64, time.Now())
}

// accidents are what happens to a body on its way into a file, each with its undoing.
var accidents = []struct {
	what string
	undo func([]byte) []byte
}{
	{"it was saved as UTF-16 or with a byte order mark", func(b []byte) []byte {
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), b)
		return text
	}},
	{"its line endings were changed to CRLF", func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\r\n"), []byte("\n")) }},
	{"its accents were decomposed", norm.NFC.Bytes},
	{"a newline or other white space was added around it", bytes.TrimSpace},
	{"its JSON was reformatted", func(b []byte) []byte {
		var compact bytes.Buffer
		if json.Compact(&compact, b) != nil {
			return b
		}
		return compact.Bytes()
	}},
}

// whyNoMatch undoes the usual accidents, only to name the one that happened.
func (c capture) whyNoMatch() string {
	const keepBytes = ". Capture the exact bytes that were sent."
	if (capture{c.signature, slices.Concat(c.body, []byte("\n")), c.secret}).matches() {
		return "Body: its last newline was removed" + keepBytes
	}
	mended, happened := c, []string(nil)
	for _, accident := range accidents {
		if body := accident.undo(mended.body); !bytes.Equal(body, mended.body) {
			mended.body, happened = body, append(happened, accident.what)
			if mended.matches() {
				return "Body: " + strings.Join(happened, ", and ") + keepBytes
			}
		}
	}

	decoded, err := base64.StdEncoding.DecodeString(c.secret)
	switch {
	case err == nil && (capture{c.signature, c.body, string(decoded)}).matches():
		return "Secret: the sender base64-decoded it before signing, or yours is encoded once too often. The key is the secret's own characters."
	case (capture{c.signature, c.body, base64.StdEncoding.EncodeToString([]byte(c.secret))}).matches():
		return "Secret: yours was base64-decoded. Use it as bb-sign showed it."
	case len(c.body) == 0:
		return "Body: it is empty" + keepBytes
	case !utf8.Valid(mended.body):
		return "Body: it is not UTF-8, so it was saved in another encoding" + keepBytes
	case !json.Valid(mended.body):
		return "Body: it is not JSON, so it was cut short or has other text in it" + keepBytes
	}
	return "Signature: it was not made for this body with this secret. The secret is another webhook's or was rotated, or the body was changed, as by parsing it and writing it again."
}
