package dispatch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const keptAnswerBytes = 1 << 10

// ErrHostNotAllowed is the refusal of a host that deliveries may not go to.
var ErrHostNotAllowed = errors.New("not loopback, and is not among the allowed hosts")

// A Sender posts deliveries to loopback and to the hosts that it was given. It
// uses no proxy and follows no redirect, since either could lead elsewhere.
type Sender struct {
	allowedHosts []string
	client       *http.Client
}

// NewSender returns a sender that waits for each answer until the timeout.
func NewSender(allowedHosts []string, timeout time.Duration) *Sender {
	s := &Sender{allowedHosts: allowedHosts}
	s.client = &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DialContext: s.dial},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return s
}

// NewRequest returns a delivery of an event's raw bytes, signed at the given time.
func NewRequest(ctx context.Context, endpoint string, event events.Meta, at time.Time, secrets ...string) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(event.Raw))
	if err != nil {
		return nil, withoutURL(err)
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(webhooks.SignatureHeader, webhooks.Sign(event.Raw, at, secrets...))
	r.Header.Set("X-BBSign-Event-Id", event.EventID)
	r.Header.Set("X-BBSign-Event-Type", string(event.Type))
	return r, nil
}

// post sends a delivery, and notes in a what was sent and answered. It signs with the
// wall clock, whatever the emulator's says, so that a receiver needs no special clock.
func (s *Sender) post(ctx context.Context, endpoint string, delivery *Delivery, secrets []string, a *Attempt) error {
	event := events.Meta{EventID: delivery.EventID, Type: delivery.Type, Raw: []byte(delivery.Body)}
	r, err := NewRequest(ctx, endpoint, event, time.Now(), secrets...)
	if err != nil {
		return err
	}
	a.Header = r.Header.Clone()
	answer, err := s.client.Do(r)
	if err != nil {
		return withoutURL(err)
	}
	defer answer.Body.Close()
	// The status has settled the attempt. The rest is read so that the connection can be used again.
	body, _ := io.ReadAll(io.LimitReader(answer.Body, 64<<10))
	a.StatusCode, a.AnswerHeader, a.AnswerBody = answer.StatusCode, answer.Header, string(body)
	if len(body) > keptAnswerBytes {
		a.AnswerBody = strings.ToValidUTF8(string(body[:keptAnswerBytes]), "") + "…"
	}
	return nil
}

// withoutURL drops the URL from an error, since it may hold a password or a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func (s *Sender) check(endpoint string) error {
	u, err := url.Parse(endpoint)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the endpoint must be an http or https URL, such as http://localhost:8080/webhooks/bb-sign")
	}
	if host := u.Hostname(); !s.allowed(host) && !strings.EqualFold(host, "localhost") {
		return requireLoopback(host)
	}
	return nil
}

func (s *Sender) allowed(host string) bool {
	return slices.ContainsFunc(s.allowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}

// dial repeats the check on the address that a name resolved to.
func (s *Sender) dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	if !s.allowed(hostOf(address)) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error { return requireLoopback(hostOf(resolved)) }
	}
	return dialer.DialContext(ctx, network, address)
}

func hostOf(address string) string { return (&url.URL{Host: address}).Hostname() }

func requireLoopback(host string) error {
	if !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("host %q is %w", host, ErrHostNotAllowed)
	}
	return nil
}
