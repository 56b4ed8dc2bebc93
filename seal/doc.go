// Package seal checks the signature inside a signed PDF, with no hash and no network.
//
// bb-sign seals each signed document and evidence certificate in the organization's
// name. [Inspect] says whether a file is still as it was sealed, and [Verify] also
// says whether someone you trust sealed it. Both stream the file.
//
// Two things are not checked. A certificate may have been revoked. And the time of
// sealing is the sealer's own claim, so whoever holds the key of an expired
// certificate can claim a time at which it was valid.
package seal
