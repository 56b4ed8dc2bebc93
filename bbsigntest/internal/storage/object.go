package storage

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"sync/atomic"
)

// An Object is a file that never changes. Its bytes are made when they are first
// needed, because sealing a PDF costs more than all else that an envelope needs.
// It is safe for concurrent use.
type Object struct {
	name, contentType string
	content           func() []byte
	hash              atomic.Pointer[string] // nil until the bytes are made
}

// NewObject returns an object that calls content once at most, from any goroutine.
func NewObject(contentType string, content func() []byte) *Object {
	o := &Object{name: rand.Text(), contentType: contentType}
	o.content = sync.OnceValue(func() []byte {
		made := content()
		o.hash.Store(new(Hash(made)))
		return made
	})
	return o
}

// Content returns the bytes, which the caller must not change.
func (o *Object) Content() []byte { return o.content() }

// SHA256 returns the [Hash] of the bytes.
func (o *Object) SHA256() string {
	o.content()
	return *o.hash.Load()
}

// WasMadeWith reports whether the bytes have been made, and have this hash.
func (o *Object) WasMadeWith(hash string) bool {
	made := o.hash.Load()
	return made != nil && *made == hash
}

// Hash returns the SHA-256 of content in hex.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
