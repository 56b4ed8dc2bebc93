package api

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const (
	codeLife     = 15 * time.Minute
	codeTries    = 3
	resendAfter  = time.Minute
	verifiedLife = 15 * time.Minute
)

// A challenge is a code that was sent to a signer.
type challenge struct {
	id, code   string
	sentAt     time.Time
	failures   int
	verifiedAt time.Time
}

func (c *challenge) usable(now time.Time) bool {
	return c.failures < codeTries && now.Before(c.sentAt.Add(codeLife))
}

// try checks a code. A wrong one uses up a try.
func (c *challenge) try(code string, now time.Time) wire.OTPVerification {
	switch {
	case !c.usable(now):
		return wire.OTPVerification{Message: "The code has expired or has no tries left. Ask for another."}
	case code != c.code:
		c.failures++
		return wire.OTPVerification{Message: "The code is wrong."}
	}
	c.verifiedAt = now
	return wire.OTPVerification{Verified: true, Message: "The code is right."}
}

func (s session) RequestSigningOTP(token string) (wire.OTPChallenge, error) {
	p, err := s.nextSigner(token)
	if err != nil {
		return wire.OTPChallenge{}, err
	}
	if !p.envelope.otpRequired {
		return wire.OTPChallenge{Message: "This envelope needs no code."}, nil
	}
	now, previous := s.clock.Now(), p.challenge
	if previous == nil || now.Sub(previous.sentAt) >= resendAfter {
		p.challenge = &challenge{id: uuid.NewString(), code: fmt.Sprintf("%06d", rand.N(1_000_000)), sentAt: now}
		s.audit(p.envelope, "OTP_SENT", p)
	}
	c := p.challenge
	secondsLeft := func(of time.Duration) int64 { return int64(math.Ceil((of - now.Sub(c.sentAt)).Seconds())) }
	return wire.OTPChallenge{
		ChallengeID: &c.id, Message: "The code is in your e-mail.",
		Resent: previous != nil && previous != c, CodeUnusable: !c.usable(now),
		ExpiresInSeconds: secondsLeft(codeLife), ResendAvailableInSeconds: secondsLeft(resendAfter),
	}, nil
}

func (s session) VerifySigningOTP(token string, req wire.VerifyOTPRequest) (wire.OTPVerification, error) {
	p, err := s.nextSigner(token)
	switch {
	case err != nil:
		return wire.OTPVerification{}, err
	case req.ChallengeID == "" || req.Code == "":
		return wire.OTPVerification{}, wire.Invalid("challengeId and code are required")
	case p.challenge == nil || p.challenge.id != req.ChallengeID:
		return wire.OTPVerification{}, wire.NotFound("challenge %q is not the signer's current one", req.ChallengeID)
	}
	return p.challenge.try(req.Code, s.clock.Now()), nil
}

// checkIdentity requires a verified challenge, where the envelope asks for one.
// The code may come with the signature instead.
func (s *Service) checkIdentity(p *signer, req wire.SignRequest) error {
	now, c := s.clock.Now(), p.challenge
	switch {
	case !p.envelope.otpRequired:
		return nil
	case c == nil || c.id != req.ChallengeID:
		return brokenRule("the envelope requires a code, and challengeId is not the signer's current challenge")
	case c.verifiedAt.IsZero() && (req.OTPCode == "" || !c.try(req.OTPCode, now).Verified):
		return brokenRule("the challenge has not been verified")
	case now.Sub(c.verifiedAt) >= verifiedLife:
		return wire.Refuse(http.StatusConflict, wire.ErrorCodeOTPVerificationExpired, "the code was verified over 15 minutes ago")
	}
	return nil
}
