package control

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A Subscription is an endpoint as a person or a script asks for it.
type Subscription struct {
	URL string
	// Secret is random if it is empty.
	Secret string
	// Types are all of them if it is nil.
	Types                  []events.Type
	Duplicates, Reordering bool
}

// Add subscribes s to srv's events.
func (s Subscription) Add(srv *bbsigntest.Server) (*bbsigntest.Subscription, error) {
	var opts []bbsigntest.SubscribeOption
	if s.Secret != "" {
		opts = append(opts, bbsigntest.WithSecret(s.Secret))
	}
	if s.Types != nil {
		opts = append(opts, bbsigntest.WithTypes(s.Types...))
	}
	if s.Duplicates {
		opts = append(opts, bbsigntest.WithDuplicates())
	}
	if s.Reordering {
		opts = append(opts, bbsigntest.WithReordering())
	}
	endpoint := strings.TrimSpace(s.URL)
	added, err := srv.TrySubscribe(endpoint, opts...)
	if errors.Is(err, bbsigntest.ErrHostNotAllowed) {
		u, _ := url.Parse(endpoint) // TrySubscribe has read it
		return nil, fmt.Errorf("%w: start the emulator with --allow-host %s", err, u.Hostname())
	}
	return added, err
}

// AddAll subscribes each of the endpoints, up to the first that fails.
func AddAll(srv *bbsigntest.Server, endpoints []Subscription) error {
	for _, s := range endpoints {
		if _, err := s.Add(srv); err != nil {
			return err
		}
	}
	return nil
}
