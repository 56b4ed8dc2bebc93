package client

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// A schemePolicy says where a secret, a token or a link may travel in the clear.
type schemePolicy struct {
	plainHTTP  bool // the user has asked for it
	production bool // the API or the token endpoint is bb-sign's own
}

var errPlainHTTP = errors.New("is plain HTTP, which is allowed only on loopback: use https://, or for an emulator set BBSIGN_PLAIN_HTTP=1")

func (p schemePolicy) check(u *url.URL) error {
	addr, _ := netip.ParseAddr(u.Hostname())
	switch {
	case u.Hostname() == "", u.Scheme != "https" && u.Scheme != "http":
		return errors.New("is not an absolute https:// URL")
	case u.Scheme == "https", addr.IsLoopback(), strings.EqualFold(u.Hostname(), "localhost"):
		return nil
	case p.production, isProduction(u.String()):
		return errors.New("is plain HTTP, which is never allowed together with bb-sign's own hosts: use https://")
	case !p.plainHTTP:
		return errPlainHTTP
	}
	return nil
}

func isProduction(address string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.HasSuffix("."+strings.ToLower(strings.TrimRight(u.Hostname(), ".")), ".binarybridges.co")
}

func (p schemePolicy) followStorageRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > 5 || p.check(req.URL) != nil {
		return http.ErrUseLastResponse
	}
	req.Header.Del("Referer") // it would be the presigned link
	return nil
}
