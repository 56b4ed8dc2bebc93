package dispatch

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	maxSubscriptions = 20
	rotationGrace    = 24 * time.Hour
)

// Settings is what a subscriber chooses.
type Settings struct {
	URL       string
	Types     []events.Type
	Secret    string // the first one
	Duplicate bool   // send each accepted delivery a second time
	Reorder   bool   // hold events until Settle, then send the newest first
}

// A Subscription is an endpoint and the deliveries to it.
type Subscription struct {
	ID string
	Settings
	d *Dispatcher

	secret, oldSecret string
	oldSecretEnds     time.Time

	history   []*Delivery // oldest first
	held      []*Delivery // for reordering
	queue     []func()    // attempts that are due
	working   bool
	waiting   []*Attempt // those under way, oldest first
	exhausted int        // deliveries abandoned in a row
	removed   bool

	// These are zero while it is enabled.
	disabledAt, nextProbe time.Time
	dropped               int
}

// NewSecret returns a random signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

// Subscribe adds a subscription.
func (d *Dispatcher) Subscribe(settings Settings) (*Subscription, error) {
	if err := errors.Join(d.sender.check(settings.URL), settings.check()); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.subscriptions) == maxSubscriptions {
		return nil, fmt.Errorf("an organization may have %d subscriptions at most", maxSubscriptions)
	}
	s := &Subscription{ID: uuid.NewString(), Settings: settings, d: d, secret: settings.Secret}
	d.subscriptions = append(d.subscriptions, s)
	return s, nil
}

func (s Settings) check() error {
	if strings.TrimSpace(s.Secret) == "" {
		return errors.New("the secret is empty")
	}
	if len(s.Types) == 0 {
		return errors.New("a subscription needs at least one event type")
	}
	for _, t := range s.Types {
		if !t.Known() {
			return fmt.Errorf("event type %q is not one of %v", t, events.Types())
		}
	}
	return nil
}

// Subscriptions returns the subscriptions, oldest first.
func (d *Dispatcher) Subscriptions() []*Subscription {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.subscriptions)
}

// Remove ends the subscription and its retries.
func (s *Subscription) Remove() {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.removed = true
	s.d.subscriptions = slices.DeleteFunc(s.d.subscriptions, func(other *Subscription) bool { return other == s })
}

// Secrets returns what signs a delivery now: the current secret and, during a
// rotation, the one before it.
func (s *Subscription) Secrets() []string {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if s.rotating() {
		return []string{s.secret, s.oldSecret}
	}
	return []string{s.secret}
}

func (s *Subscription) rotating() bool { return s.d.clock.Now().Before(s.oldSecretEnds) }

// Rotate starts a rotation and returns the new secret.
func (s *Subscription) Rotate() string {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.secret, s.oldSecret, s.oldSecretEnds = NewSecret(), s.secret, s.d.clock.Now().Add(rotationGrace)
	return s.secret
}
