package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/callback"
)

// callbackTimeout keeps one stuck callback from ending all catching up.
const callbackTimeout = 5 * time.Minute

// unlessMarked runs tell unless name has the mark, and never twice at once for one envelope.
func (a *Archive) unlessMarked(ctx context.Context, j job, mark layout.Mark, name string, tell func(context.Context) error) error {
	ctx, cancel := j.limit(ctx)
	defer cancel()
	release, err := a.calling.acquire(ctx, j.id)
	if err != nil {
		return err
	}
	defer release()
	// A store that cannot answer must not keep the application waiting.
	if done, _ := a.layout.Has(ctx, mark, name); done {
		return nil
	}
	return tell(ctx)
}

// announce runs the callback of WithOnClosed, unless it has succeeded before.
func (a *Archive) announce(ctx context.Context, j job, envelope *client.Envelope) error {
	if a.onClosed == nil {
		return nil
	}
	return a.unlessMarked(ctx, j, layout.Announced, j.id, func(ctx context.Context) error {
		if err := a.call(ctx, j, a.onClosed, envelope); err != nil {
			return err
		}
		return a.layout.Set(context.WithoutCancel(ctx), layout.Announced, j.id)
	})
}

// reportChange runs the callback of WithOnChange, unless it has succeeded for this version
// of the envelope.
//
// A call may land after one with a newer version, made by another process. So the envelope
// is read again after each call, and the callback is run until it has had the latest.
func (a *Archive) reportChange(ctx context.Context, j job, envelope *client.Envelope) error {
	if a.onChange == nil {
		return nil
	}
	return a.unlessMarked(ctx, j, layout.Reported, versionOf(j.id, envelope), func(ctx context.Context) error {
		for reported := ""; ; {
			latest, err := a.client.GetEnvelope(ctx, j.id)
			if err != nil || latest.Status.Final() {
				return err
			}
			if versionOf(j.id, latest) == reported {
				return a.layout.Set(ctx, layout.Reported, reported)
			}
			reported = versionOf(j.id, latest)
			if err := a.call(ctx, j, a.onChange, latest); err != nil {
				return err
			}
		}
	})
}

// versionOf changes with an envelope's status, and with its signers and their statuses.
func versionOf(id string, e *client.Envelope) string {
	parts := []string{string(e.Status)}
	for _, s := range e.Signers {
		parts = append(parts, fmt.Sprintf("%q %q %q %q %d", s.ID, s.Status, s.Name, s.Email, s.SignOrder))
	}
	slices.Sort(parts)
	return layout.Version(id, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, parts))))
}

// call runs a callback. When as many have timed out as run at once, the rest of a batch
// are not called, so that a stuck application does not hold up the storing of files.
func (a *Archive) call(ctx context.Context, j job, f func(context.Context, *client.Envelope) error, envelope *client.Envelope) error {
	if j.stuck != nil && int(j.stuck.Load()) >= a.concurrency {
		return because{ReasonCallbackFailed, errors.New("not called, since the calls before it did not return in time")}
	}
	started := time.Now()
	err := callback.Run(ctx, a.callbackTimeout, func(ctx context.Context) error { return f(ctx, envelope) })
	if err == nil {
		return nil
	}
	if j.stuck != nil && time.Since(started) >= a.callbackTimeout {
		j.stuck.Add(1)
	}
	return because{ReasonCallbackFailed, err}
}
