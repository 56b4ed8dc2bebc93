package page

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const (
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxFormBytes = 64 << 10
)

// guard keeps other sites from reading the page, framing it or pressing its buttons.
func guard(next http.Handler) http.Handler {
	next = LoopbackOnly(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(next, maxFormBytes)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// LoopbackOnly refuses a request whose Host is not loopback. A site that points its
// own name at 127.0.0.1 would otherwise count as the same origin.
func LoopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		if addr, _ := netip.ParseAddr(host); !addr.IsLoopback() && !strings.EqualFold(host, "localhost") {
			http.Error(w, "The emulator answers only as localhost or 127.0.0.1.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
