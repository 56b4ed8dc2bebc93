// Package client calls the bb-sign API and transfers its files.
//
//	c, err := client.New() // reads BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET
//	if err != nil {
//		return err
//	}
//	docs, err := c.SignedDocuments(ctx, completedEvent)
//	if err != nil {
//		return err
//	}
//	for _, doc := range docs {
//		if _, err := doc.Save(ctx, "signed"); err != nil {
//			return err
//		}
//	}
//
// A [Client] gets and renews its own tokens, and repeats a call when that is safe.
// bb-sign has no idempotency keys and bills every envelope, so a write whose answer
// was lost is not repeated: it returns [ErrOutcomeUnknown].
//
// Every answer other than 2xx is an [*Error]. Errors and logs never show a secret,
// a token or a presigned link.
package client
