package main

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// timeToSign is how long a lease stays open, and so how long its link works.
const timeToSign = 14 * 24 * time.Hour

func (l lease) contract() send.Contract {
	return send.Contract{
		Title:   l.Title,
		Files:   []send.File{{Name: "lease.pdf", Content: bytes.NewReader(l.PDF)}},
		Signers: []send.Signer{{Name: l.Name, Email: l.Email}},
		Expires: time.Now().Add(timeToSign),
	}
}

// send is safe to call at any time, from any replica. What fails is left to keepSending.
func (s *service) send(ctx context.Context, a *agency, id leaseID) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if err := s.trySending(ctx, a, id); err != nil {
		slog.WarnContext(ctx, "the lease is not sent yet", "agency", id.agency, "lease", id.name, "error", err)
	}
}

func (s *service) trySending(ctx context.Context, a *agency, id leaseID) error {
	l, err := s.leases.get(ctx, id)
	if err != nil {
		return err
	}
	e, err := a.sender.Send(ctx, id.agency+"/"+id.name, l.contract())
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.StatusCode/100 == 4 && refusal.Code != "" {
		return errors.Join(err, s.leases.refused(ctx, id, string(refusal.Code)+": "+refusal.Message))
	} else if err != nil {
		return err
	}
	if err := s.leases.reached(ctx, id.agency, e.ID, e.Status); err != nil {
		return err
	}
	return s.leases.sent(ctx, id, e.ID)
}

// keepSending finishes the leases that an outage or a crash left unsent, until ctx ends.
func (s *service) keepSending(ctx context.Context, every time.Duration) error {
	for ctx.Err() == nil {
		ids, err := s.leases.unsent(ctx)
		if err != nil {
			slog.WarnContext(ctx, "unsent leases cannot be listed", "error", err)
		}
		var sends errgroup.Group
		sends.SetLimit(8)
		for _, id := range ids {
			if a, ok := s.agencies[id.agency]; ok {
				sends.Go(func() error { s.send(ctx, a, id); return nil })
			}
		}
		_ = sends.Wait()
		select {
		case <-ctx.Done():
		case <-time.After(every):
		}
	}
	return ctx.Err()
}
