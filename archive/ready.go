package archive

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// readyTimeout is how long Ready waits for bb-sign.
const readyTimeout = 5 * time.Second

// Ready finds out now what would otherwise fail at the first signed contract. It returns an
// error if the store or the temporary folder takes no write, if bb-sign refuses the
// credential, or if the credential may not download. The last shows only once there is an
// envelope with a document.
//
// An outage of bb-sign is no reason not to start, so it is logged, and Ready returns nil.
func (a *Archive) Ready(ctx context.Context) error {
	if a.client == nil {
		return errNoClient
	}
	if err := a.layout.Probe(ctx); err != nil {
		return fmt.Errorf("archive: the store cannot be written to: %w", err)
	}
	var space scratch
	defer space.close()
	if _, err := space.newFile(); err != nil {
		return fmt.Errorf("archive: %w", err)
	}

	asking, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	err := mayDownload(asking, a.client)
	if errors.Is(err, client.ErrUnauthorized) || errors.Is(err, client.ErrNotPermitted) {
		return fmt.Errorf("archive: %w", err)
	}
	if err != nil && ctx.Err() == nil {
		a.logger().WarnContext(ctx, "bb-sign credentials could not be tested", "error", err)
	}
	return ctx.Err()
}

// mayDownload looks at one of the newest envelopes in each workspace, since a role holds for
// one workspace. A viewer is shown that a file is available, but gets no link to it.
func mayDownload(ctx context.Context, c *client.Client) error {
	page, err := c.ListEnvelopes(ctx, client.ListEnvelopesParams{})
	if page == nil {
		return err
	}
	refused := map[string]bool{}
	for _, envelope := range page.Content {
		if envelope.DocumentCount == 0 || refused[envelope.WorkspaceID] {
			continue
		}
		documents, err := c.ListEnvelopeDocuments(ctx, envelope.ID)
		if err != nil {
			return err
		}
		for _, doc := range documents {
			if doc.DownloadURL != "" {
				return nil
			}
			if doc.Original.Availability == client.AvailabilityAvailable {
				refused[envelope.WorkspaceID] = true
			}
		}
	}
	if len(refused) > 0 {
		return fmt.Errorf("%w: downloads need the auditor role or above", client.ErrNotPermitted)
	}
	return nil
}
