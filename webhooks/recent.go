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

// An eventKey stands for a tenant and an event id. The chance that a new id meets a
// remembered key is at most 1 in 70 million million.
type eventKey uint64

var keySeed = maphash.MakeSeed()

func keyOf(tenant, id string) eventKey {
	return eventKey(maphash.Comparable(keySeed, [2]string{tenant, id}))
}

// recentKeys is a set that forgets by age, and the oldest first when it is full.
// It holds no pointers, so its size costs the garbage collector nothing.
type recentKeys struct {
	keys   map[eventKey]struct{}
	ring   []recentKey // the keys in order of age, from oldest and round the end
	oldest int
}

type recentKey struct {
	key   eventKey
	until int64 // Unix seconds
}

func (s *recentKeys) has(key eventKey, now time.Time) bool {
	for len(s.keys) > 0 && s.ring[s.oldest].until < now.Unix() {
		s.dropOldest()
	}
	_, ok := s.keys[key]
	return ok
}

// add takes a key that is not in the set.
func (s *recentKeys) add(key eventKey, now time.Time) {
	if s.keys == nil {
		s.keys = map[eventKey]struct{}{}
	}
	if len(s.keys) == maxRecent {
		s.dropOldest()
	}
	if len(s.keys) == len(s.ring) {
		grown := make([]recentKey, min(2*len(s.ring)+16, maxRecent))
		n := copy(grown, s.ring[s.oldest:])
		copy(grown[n:], s.ring[:s.oldest])
		s.ring, s.oldest = grown, 0
	}
	s.ring[(s.oldest+len(s.keys))%len(s.ring)] = recentKey{key, now.Add(rememberFor).Unix()}
	s.keys[key] = struct{}{}
}

func (s *recentKeys) dropOldest() {
	delete(s.keys, s.ring[s.oldest].key)
	s.oldest = (s.oldest + 1) % len(s.ring)
}
