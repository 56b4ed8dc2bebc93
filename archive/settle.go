package archive

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// An outcome is what working on one envelope came to.
type outcome struct {
	open     bool
	manifest *Manifest
	fetched  int // files
	problems problems
}

// settle does all that is due for an envelope, which it asks for if it is nil.
func (a *Archive) settle(ctx context.Context, id string, envelope *client.Envelope) (out outcome) {
	if envelope == nil {
		var err error
		if envelope, err = a.client.GetEnvelope(ctx, id); err != nil {
			out.problems.add(id, "", err)
			return out
		}
	}
	switch {
	case isOpen(envelope):
		return outcome{open: true}
	case envelope.Status == events.EnvelopeStatusCompleted:
		out = a.keep(ctx, id, envelope)
	default:
		out.problems.add(id, "", a.mark(ctx, markUnsigned, id))
	}
	out.problems.add(id, "", a.announce(ctx, id, envelope))
	return out
}

// announce runs the OnClosed callback, unless it has succeeded before.
func (a *Archive) announce(ctx context.Context, id string, envelope *client.Envelope) error {
	if a.onClosed == nil {
		return nil
	}
	release, err := a.announcing.acquire(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	if done, err := a.marked(ctx, markAnnounced, id); done && err == nil {
		return nil // a store that cannot tell must not keep the application waiting
	}
	if err := a.callOnClosed(ctx, envelope); err != nil {
		return because{ReasonCallbackFailed, err}
	}
	return a.mark(context.WithoutCancel(ctx), markAnnounced, id)
}

// callbackTimeout keeps one stuck callback from ending all catching up.
const callbackTimeout = 5 * time.Minute

func (a *Archive) callOnClosed(ctx context.Context, envelope *client.Envelope) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callbackTimeout)
	defer cancel()
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	return a.onClosed(ctx, envelope)
}
