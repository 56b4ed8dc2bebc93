package bbsigntest

import (
	"fmt"
	"time"
)

// Now returns the server's time: the wall clock plus every [Server.Advance] so far.
func (s *Server) Now() time.Time { return s.state().clock.Now() }

// Settle returns when every event so far has had its first attempt, including
// events that the receivers caused meanwhile. It does not wait for later retries.
//
// A receiver must not call Settle or [Server.Advance], which would wait for it.
func (s *Server) Settle() { s.state().dispatcher.Settle() }

// Advance moves the server's time ahead by d. On the way it runs, in order, what
// falls due: retries, probes, expiry, restores, archiving. It returns when those
// have settled. The same things also happen as real time passes.
//
// Tokens and links expire too. Signatures keep the wall clock's time, so a receiver
// needs no special clock. Advance panics if d is negative.
func (s *Server) Advance(d time.Duration) {
	if d < 0 {
		panic(fmt.Errorf("bbsigntest: Advance(%v): time cannot go back", d))
	}
	s.state().clock.Advance(d, s.Settle)
}

// NextRetry returns the time, by [Server.Now], of the earliest retry or probe of any
// subscription. It reports false if there is none.
func (s *Server) NextRetry() (time.Time, bool) { return s.state().dispatcher.NextRetry() }
