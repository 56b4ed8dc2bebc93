// Package inbox stores each bb-sign event, lets the handler answer at once, and runs
// your callbacks afterwards, retrying until they succeed.
//
// Open an inbox with package inboxsqlite (one file, no server) or inboxpg (several
// replicas), and put it between the handler and your callbacks:
//
//	box, err := inboxsqlite.Open(ctx, "/data/inbox.db", webhooks.Callbacks{
//		EnvelopeCompleted: updateContract,
//	})
//	if err != nil {
//		return err
//	}
//	defer box.Close(context.Background())
//	handler, err := webhooks.NewHandler(secret, box)
//
// An event is acknowledged only once it is on disk, and its id is accepted once for
// at least seven days. Callbacks run at least once and in no promised order: after a
// crash one can run again, so make them safe to repeat.
//
// A callback that fails or panics is retried for over three days. After that the
// event is kept until you deal with it: see [Inbox.List], and watch [Inbox.Stats].
//
// A store belongs to the program that first ran its events, and Open refuses any other:
// see [WithName]. From outside, use an [Admin] or the command "bbsign inbox".
package inbox
