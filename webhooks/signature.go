package webhooks

import (
	"crypto/hmac"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

const (
	// SignatureHeader is the request header that carries the signature.
	SignatureHeader = "X-BBSign-Signature"
	// Tolerance is how far a signature's time may be from ours, either way.
	Tolerance = 300 * time.Second
)

// Verify reports whether signature, the value of [SignatureHeader], was made for
// exactly these bytes with this secret, within [Tolerance] of now.
//
// The key is the secret's own characters less surrounding white space; it is never
// decoded. A secret in quotes is also tried without them. An empty secret verifies nothing.
func Verify(signature string, body []byte, secret string) bool {
	return VerifyAt(signature, body, secret, Tolerance, time.Now())
}

// VerifyAt is [Verify] with a window and a clock of your choice. The window is
// inclusive and counted in whole seconds.
func VerifyAt(signature string, body []byte, secret string, tolerance time.Duration, now time.Time) bool {
	h, err := parseHeader(signature, make([]mac, 0, 2))
	return err == nil && h.fresh(tolerance, now) && h.match(body, secret) != noMatch
}

// Parse verifies a delivery as [Verify] does and then decodes it as [events.Parse]
// does, so the event's Raw is body itself. The error says why a delivery was refused.
func Parse(signature string, body []byte, secret string) (events.Event, error) {
	h, err := parseFreshHeader(signature, time.Now(), make([]mac, 0, 2))
	if err != nil {
		return nil, err
	}
	if _, err := h.authenticate(body, secret); err != nil {
		return nil, err
	}
	return events.Parse(body)
}

// Sign returns the header value that bb-sign would send with body at the given
// time. It has one v1 value for each secret that is not empty; during a rotation
// bb-sign signs with the new secret first.
func Sign(body []byte, at time.Time, secrets ...string) string {
	t := strconv.FormatInt(at.Unix(), 10)
	out := append([]byte("t="), t...)
	for _, secret := range secrets {
		if sum, ok := computeMAC(secret, t, body); ok {
			out = hex.AppendEncode(append(out, ",v1="...), sum[:])
		}
	}
	return string(out)
}

// authenticate returns the place of the earliest v1 value that one of the secrets made.
func (h *header) authenticate(body []byte, secrets ...string) (int, error) {
	earliest := noMatch
	for _, secret := range secrets {
		if earliest = min(earliest, h.match(body, secret)); earliest == 0 {
			break
		}
	}
	if earliest != noMatch {
		return earliest, nil
	}
	if fault := checkSecrets(secrets); fault != nil {
		return noMatch, fmt.Errorf("%w: %w", ErrSignatureMismatch, fault)
	}
	return noMatch, ErrSignatureMismatch
}

const noMatch = math.MaxInt

// match returns the place among the v1 values of the first that secret made.
func (h *header) match(body []byte, secret string) int {
	want, ok := computeMAC(secret, h.t, body)
	if !ok {
		return noMatch
	}
	for place := range h.macs {
		if hmac.Equal(h.macs[place][:], want[:]) {
			return place
		}
	}
	// bb-sign does not publish its secrets' format, so quotes may be part of one. If they are
	// not, they were left by a file such as that of "docker --env-file".
	if bare, err := setting.Tidy(secret); err == nil && bare != setting.Trim(secret) {
		return h.match(body, bare)
	}
	return noMatch
}
