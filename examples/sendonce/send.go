package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

// A record is a row of the application's own table.
type record struct {
	ID     string
	Title  string
	PDF    []byte
	Signer client.CreateSignerSpec

	CreateBegan time.Time // saved before the create is sent
	EnvelopeID  string    // saved before the envelope is sent
}

const (
	recordLabel = "record"
	createLimit = time.Minute // for the call, with its retries
	// createSettles is how long after it began a create may still take effect.
	createSettles = createLimit + 5*time.Minute
)

var errTryLater = errors.New("an earlier create may still take effect: try again later")

// sendOnce can be called again after any error or crash, by one caller at a time for
// each record. save must make the record durable.
func sendOnce(ctx context.Context, c *client.Client, r *record, save func(record) error) error {
	if r.EnvelopeID == "" {
		id, err := createOnce(ctx, c, r, save)
		if err != nil {
			return err
		}
		r.EnvelopeID = id
		if err := save(*r); err != nil {
			return err
		}
	}

	// A second send is refused, so the only doubt is whether one took effect.
	_, err := c.SendEnvelope(ctx, r.EnvelopeID)
	if err == nil {
		return nil
	}
	envelope, readErr := c.GetEnvelope(ctx, r.EnvelopeID)
	switch {
	case readErr != nil, envelope.Status == events.EnvelopeStatusDraft:
		return errors.Join(err, readErr)
	case envelope.Status == events.EnvelopeStatusCancelled:
		return fmt.Errorf("the envelope of record %s was cancelled", r.ID)
	}
	return nil
}

func createOnce(ctx context.Context, c *client.Client, r *record, save func(record) error) (envelopeID string, err error) {
	if !r.CreateBegan.IsZero() {
		settled := time.Since(r.CreateBegan) > createSettles
		if id, err := findByLabel(ctx, c, r); !settled || !errors.Is(err, errTryLater) {
			return id, err
		}
	}
	// A spare upload is harmless: bb-sign removes it after a day.
	upload, err := c.UploadDocument(ctx, "contract.pdf", bytes.NewReader(r.PDF))
	if err != nil {
		return "", err
	}
	r.CreateBegan = time.Now()
	creating, cancel := context.WithTimeout(ctx, createLimit)
	defer cancel()
	if err := save(*r); err != nil {
		return "", err
	}
	envelope, err := c.CreateEnvelope(creating, client.CreateEnvelopeRequest{
		Title:       r.Title,
		Labels:      map[string]string{recordLabel: r.ID},
		DocumentIDs: []string{upload.ID},
		Signers:     []client.CreateSignerSpec{r.Signer},
	})
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown):
		return findByLabel(ctx, c, r)
	case err != nil:
		r.CreateBegan = time.Time{} // nothing happened, so the next call need not wait
		return "", errors.Join(err, save(*r))
	}
	return envelope.ID, nil
}

// findByLabel compares labels itself, because the format of bb-sign's filter is not published.
func findByLabel(ctx context.Context, c *client.Client, r *record) (envelopeID string, err error) {
	since := r.CreateBegan.Add(-time.Hour) // the clocks may differ
	for e, err := range c.AllEnvelopes(ctx, client.ListEnvelopesParams{FromDate: &since}) {
		if err != nil {
			return "", err
		}
		if e.Labels[recordLabel] == r.ID {
			return e.ID, nil
		}
	}
	return "", errTryLater
}
