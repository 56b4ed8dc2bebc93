package webhooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"hash"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// Keying an HMAC costs more than hashing a small event, so keyed ones are reused.
// Secrets are spread over several pools, so that a few in use at once do not keep
// evicting each other.
var (
	macPools [64]sync.Pool
	macSeed  = maphash.MakeSeed()
)

type keyedMAC struct {
	secret  string
	hash    hash.Hash
	scratch []byte
}

// computeMAC returns the HMAC-SHA256 of "t.body", or false for a secret that is empty or only quotes.
func computeMAC(secret, t string, body []byte) (sum mac, ok bool) {
	pool := &macPools[maphash.String(macSeed, secret)%uint64(len(macPools))]
	m, _ := pool.Get().(*keyedMAC)
	if m == nil || m.secret != secret {
		if errors.Is(checkSecret(secret), ErrSecretEmpty) {
			return sum, false
		}
		m = &keyedMAC{secret: strings.Clone(secret), hash: hmac.New(sha256.New, []byte(setting.Trim(secret)))}
	} else {
		m.hash.Reset()
	}
	m.scratch = append(append(m.scratch[:0], t...), '.')
	m.hash.Write(m.scratch)
	m.hash.Write(body)
	m.scratch = m.hash.Sum(m.scratch[:0])
	copy(sum[:], m.scratch)
	pool.Put(m)
	return sum, true
}
