// Package storage is the origin that serves files from presigned links, as S3 does.
package storage

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Bucket makes links to objects and serves them. It is safe for concurrent use.
type Bucket struct {
	now         func() time.Time
	key         []byte
	corruptions atomic.Int32 // so far

	mu      sync.Mutex
	objects map[string]*Object // by name
	epoch   int64              // links of an earlier one have expired
	faults  []Fault
}

// New returns an empty bucket.
func New(now func() time.Time) *Bucket {
	return &Bucket{now: now, key: []byte(rand.Text()), objects: map[string]*Object{}}
}

// Link returns the path and query that serve o until the given time.
func (b *Bucket) Link(o *Object, until time.Time) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.objects[o.name] = o
	expires, epoch := strconv.FormatInt(until.UnixMicro(), 10), strconv.FormatInt(b.epoch, 10)
	return "/" + o.name + "?" + url.Values{
		"Expires":         {expires},
		"Epoch":           {epoch},
		"X-Amz-Signature": {b.sign(o.name, expires, epoch)},
	}.Encode()
}

// ExpireLinks ends every link made so far.
func (b *Bucket) ExpireLinks() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.epoch++
}

func (b *Bucket) sign(fields ...string) string {
	mac := hmac.New(sha256.New, b.key)
	mac.Write([]byte(strings.Join(fields, "\n")))
	return hex.EncodeToString(mac.Sum(nil))
}

func (b *Bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, q := strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query()
	switch {
	case r.Header.Get("Authorization") != "":
		refuse(w, http.StatusBadRequest, "InvalidArgument", "A presigned link takes no Authorization header")
	case r.Method != http.MethodGet, !hmac.Equal([]byte(q.Get("X-Amz-Signature")), []byte(b.sign(name, q.Get("Expires"), q.Get("Epoch")))):
		refuse(w, http.StatusForbidden, "SignatureDoesNotMatch", "The link was not made for this request")
	case b.expired(q):
		refuse(w, http.StatusForbidden, "AccessDenied", "Request has expired")
	default:
		b.serve(w, r, name)
	}
}

func (b *Bucket) expired(link url.Values) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	expires, err := strconv.ParseInt(link.Get("Expires"), 10, 64)
	return err != nil || b.now().UnixMicro() >= expires || link.Get("Epoch") != strconv.FormatInt(b.epoch, 10)
}

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request, name string) {
	b.mu.Lock()
	o := b.objects[name]
	if len(b.faults) > 0 {
		w, b.faults = b.faults[0](w), b.faults[1:]
	}
	b.mu.Unlock()

	w.Header().Set("Content-Type", o.contentType)
	w.Header().Set("ETag", `"`+o.SHA256()[:32]+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(o.Content()))
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/xml")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><Error><Code>%s</Code><Message>%s</Message></Error>`, code, message)
}
