package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/control"
)

// A location is where the emulator listens, and what others call it.
type location struct {
	host, publicURL             string
	port, pagePort, storagePort uint16
	allowedHosts                []string

	publicHost string
}

func (l *location) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&l.host, "listen", "127.0.0.1", "the `ADDRESS` to listen on, with or without the API's port; in a container, 0.0.0.0")
	flags.StringVar(&l.publicURL, "public-url", "", "the API's `URL` as others reach it, such as http://emulator:4780")
	flags.StringSliceVar(&l.allowedHosts, "allow-host", nil, "deliver to this `HOST`, and answer to it, as well as to loopback (repeatable)")
	flags.Uint16Var(&l.port, "port", 4780, "the API's `PORT`; 0 takes a free one")
	flags.Uint16Var(&l.pagePort, "page-port", 4781, "the page's `PORT`; 0 takes a free one")
	flags.Uint16Var(&l.storagePort, "storage-port", 0, "the `PORT` of download links; 0 takes a free one (default: the API's port plus 2)")
}

// settle checks the flags, and fills in what follows from them.
func (l *location) settle(cmd *cobra.Command) error {
	l.host = strings.TrimSpace(l.host)
	if _, err := strconv.Atoi(l.host); err == nil {
		return fmt.Errorf("--listen %s names no address: give --port %[1]s, or --listen 0.0.0.0:%[1]s for every network", l.host)
	}
	if host, port, err := net.SplitHostPort(l.host); err == nil {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return fmt.Errorf("--listen %q is not an address such as 0.0.0.0 or 0.0.0.0:4780", l.host)
		}
		if cmd.Flags().Changed("port") && uint16(n) != l.port {
			return errors.New("--listen and --port name different ports: give one of them")
		}
		l.host, l.port = cmp.Or(host, "0.0.0.0"), uint16(n)
	}
	if l.host = strings.Trim(l.host, "[]"); l.host == "" {
		return errors.New("--listen is empty: give 127.0.0.1, or 0.0.0.0 for every network")
	}
	if !cmd.Flags().Changed("storage-port") && l.port != 0 {
		if l.storagePort = l.port + 2; l.storagePort < l.port {
			return errors.New("storage takes the API's port plus 2, which is past 65535: give --storage-port")
		}
	}
	if l.storagePort != 0 && l.storagePort == l.pagePort {
		return fmt.Errorf("storage and the page would both take port %d: choose another --storage-port or --page-port", l.pagePort)
	}
	for i, typed := range l.allowedHosts {
		if l.allowedHosts[i] = hostIn(typed); l.allowedHosts[i] == "" {
			return fmt.Errorf("--allow-host %q is not a host name or an IP address", typed)
		}
	}
	return l.settlePublicURL()
}

func (l *location) settlePublicURL() error {
	if l.publicURL == "" {
		return nil
	}
	u, err := url.Parse(strings.TrimSpace(l.publicURL))
	if err != nil || u.Scheme != "http" || hostIn(u.Host) == "" || strings.Trim(u.Path, "/") != "" {
		return errors.New("--public-url must be http://HOST:PORT with no path, such as http://emulator:4780: the emulator speaks no HTTPS")
	}
	l.publicURL, l.publicHost = "http://"+u.Host, u.Hostname()
	return nil
}

var hostName = regexp.MustCompile(`^[\w.-]+$`)

// hostIn returns the host in "receiver", "receiver:8080" or "http://receiver:8080/hook",
// and nothing if there is none.
func hostIn(typed string) string {
	typed = strings.TrimSpace(typed)
	if net.ParseIP(typed) != nil {
		return typed
	}
	if !strings.Contains(typed, "://") {
		typed = "http://" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || net.ParseIP(u.Hostname()) == nil && !hostName.MatchString(u.Hostname()) {
		return ""
	}
	return u.Hostname()
}

func (l *location) address(port uint16) string {
	return net.JoinHostPort(l.host, strconv.Itoa(int(port)))
}

func (l *location) offLoopback() bool { return !control.IsLoopback(l.host) }

func (l *location) hosts() control.Hosts {
	return control.Hosts{Names: append([]string{l.host, l.publicHost}, l.allowedHosts...), AnyAddress: l.offLoopback()}
}

// advise names the flag that mends a failure to start the API and storage.
func (l *location) advise(err error) error {
	failed, ok := errors.AsType[*net.OpError](err)
	if !ok {
		return fmt.Errorf("--label-key: %w", errors.Unwrap(errors.Unwrap(err)))
	}
	if address, ok := failed.Addr.(*net.TCPAddr); ok && l.storagePort != 0 && address.Port == int(l.storagePort) {
		return fmt.Errorf("%w: choose another --storage-port", failed)
	}
	return fmt.Errorf("%w: choose another --port, or an address of this machine for --listen", failed)
}
