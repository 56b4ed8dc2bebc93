package events

// Final reports whether the envelope has closed, and so will not change again.
func (s EnvelopeStatus) Final() bool {
	return s == EnvelopeStatusCompleted || s == EnvelopeStatusCancelled || s == EnvelopeStatusExpired
}

// After reports whether s is further along than other. Events come in any order, so
// store a status only if it is after the one that you have.
//
// Every known status is after the empty one and after one that this version does not
// know. Those two are after nothing, and no final status is after another.
func (s EnvelopeStatus) After(other EnvelopeStatus) bool { return s.stage() > other.stage() }

func (s EnvelopeStatus) stage() int {
	switch {
	case s == EnvelopeStatusDraft:
		return 1
	case s == EnvelopeStatusSent:
		return 2
	case s == EnvelopeStatusInProgress:
		return 3
	case s.Final():
		return 4
	}
	return 0
}
