package control

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Hosts are what the emulator may be called by, besides loopback.
type Hosts struct {
	Names []string
	// AnyAddress admits every IP address.
	AnyAddress bool
}

// Only refuses a request whose Host is not among h. A site that points its own name
// at the emulator's address would otherwise count as the same origin.
func (h Hosts) Only(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := (&url.URL{Host: r.Host}).Hostname(); !h.admit(host) {
			err := fmt.Errorf("the emulator does not answer to the name %q: start it with --allow-host %[1]s", host)
			slog.Warn("refused a request", "error", err) // an OAuth client may not show the answer
			refuse(w, refusal{err, http.StatusForbidden})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (h Hosts) admit(host string) bool {
	_, notAddress := netip.ParseAddr(host)
	return IsLoopback(host) || h.AnyAddress && notAddress == nil ||
		slices.ContainsFunc(h.Names, func(name string) bool { return strings.EqualFold(name, host) })
}

// IsLoopback reports whether a host name or address means this machine alone.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// fromAnotherOrigin reports whether a browser made r for another site. Even a GET
// counts, since it can read a signer's token.
func fromAnotherOrigin(r *http.Request) bool {
	asPost := *r
	asPost.Method = http.MethodPost
	return http.NewCrossOriginProtection().Check(&asPost) != nil
}
