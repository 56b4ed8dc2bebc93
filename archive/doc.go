// Package archive keeps every signed document, checked, in storage of your own.
// bb-sign deletes its copies after the retention period.
//
//	signed := archive.New(c, archive.Dir("/data/signed"), archive.WithOnClosed(updateContract))
//	go signed.Run(ctx, time.Hour)
//	h, err := webhooks.NewHandler(secret, signed)
//
// As a webhook dispatcher, an [Archive] stores each envelope when it completes.
// [Archive.Run] catches up on what events could not do, such as after an outage, and
// repairs files that have been damaged since. Use both.
//
// Each envelope gets a folder named by its id, with the signed PDFs,
// evidence-certificate.pdf, audit-trail.json and manifest.json. Repeats, any order of
// events, several processes and a kill at any point lead to the same archive.
// [Archive.Open], [Archive.All] and [Archive.Export] read it back, and [Archive.Check]
// hashes all of it.
package archive
