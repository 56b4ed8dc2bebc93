package webhooks

import (
	"hash/maphash"
	"time"
)

const (
	// rememberFor outlasts bb-sign's retries, which end after about 15 hours.
	rememberFor = 24 * time.Hour
	maxRecent   = 250_000
)

// An eventKey stands for an event id of any length. At 128 bits, two ids do not collide.
type eventKey [2]uint64

var keySeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOf(id string) eventKey {
	return eventKey{maphash.String(keySeeds[0], id), maphash.String(keySeeds[1], id)}
}

// recentKeys is a set that forgets by age, and the oldest first when it is full.
// It holds no pointers, so its size costs the garbage collector nothing.
type recentKeys struct {
	keys  map[eventKey]struct{}
	queue []recentKey // oldest first
}

type recentKey struct {
	key   eventKey
	until int64 // Unix seconds
}

func (s *recentKeys) has(key eventKey, now time.Time) bool {
	for len(s.queue) > 0 && s.queue[0].until < now.Unix() {
		s.dropOldest()
	}
	_, ok := s.keys[key]
	return ok
}

func (s *recentKeys) add(key eventKey, now time.Time) {
	if s.keys == nil {
		s.keys = map[eventKey]struct{}{}
	}
	if len(s.queue) == maxRecent {
		s.dropOldest()
	}
	s.keys[key] = struct{}{}
	s.queue = append(s.queue, recentKey{key, now.Add(rememberFor).Unix()})
}

func (s *recentKeys) dropOldest() {
	delete(s.keys, s.queue[0].key)
	s.queue = s.queue[1:]
}
