// Package client calls the bb-sign API and transfers its files.
//
//	c, err := client.New() // reads BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET
//	if err != nil {
//		return err
//	}
//	docs, err := c.ListEnvelopeDocuments(ctx, envelopeID)
//	if err != nil {
//		return err
//	}
//	_, err = c.DownloadSigned(ctx, envelopeID, docs[0], file)
//
// A [Client] gets and renews its own tokens, and repeats a call when that is safe.
// bb-sign has no idempotency keys and bills every envelope, so a write whose answer
// was lost is never repeated: it returns [ErrOutcomeUnknown].
//
// Every answer other than 2xx is an [*Error]. Errors and logs never show a secret,
// a token or a presigned link.
package client
