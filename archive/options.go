package archive

import (
	"context"
	"log/slog"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// DefaultConcurrency is how many envelopes Sync and Check work on at once.
const DefaultConcurrency = 24

// An Option changes a default of [New].
type Option func(*Archive)

// WithOnClosed tells your application of each envelope that completes, is cancelled
// or expires, whether an event or Sync found it. The call follows the attempt to
// store the files, and is made even if that failed. It is repeated until it has once
// returned nil, so it runs at least once, and for several envelopes at a time. Its
// context ends after five minutes at most, and a call that goes on is abandoned.
func WithOnClosed(f func(context.Context, *client.Envelope) error) Option {
	return func(a *Archive) { a.onClosed = f }
}

// WithOnChange tells your application of an open envelope that is new, or whose status or
// signers have changed, whether an event or Sync found that. It is called as [WithOnClosed]
// is, with the envelope as it is now, so changes in quick succession may come as one.
//
// With replicas, a call can arrive after another replica has reported the envelope closed.
// Let a stored status only move forwards: see events.EnvelopeStatus.After.
func WithOnChange(f func(context.Context, *client.Envelope) error) Option {
	return func(a *Archive) { a.onChange = f }
}

// WithOnSync has [Archive.Run] hand over the results of each Sync, and of each retry between
// them. The calls do not overlap.
func WithOnSync(f func(Report, error)) Option {
	return func(a *Archive) { a.onSync = f }
}

// WithVerifyByFile makes Save and Sync confirm the files for which no event gave a
// hash, by uploading each to bb-sign's verify-by-file. They wait as needed to keep
// to its limit of ten calls a minute. A file that it does not know stays unconfirmed,
// as all such files do by default.
func WithVerifyByFile() Option {
	return func(a *Archive) { a.verifyQuota = newQuota() }
}

// WithProgress has Sync, Check, All and Export call f when they know their total, and
// after each envelope. The calls of one run do not overlap.
func WithProgress(f func(done, total int)) Option {
	return func(a *Archive) { a.progress = f }
}

// WithConcurrency sets how many envelopes Sync and Check work on at once, each with
// up to five transfers. The default is [DefaultConcurrency], and the least is 1.
func WithConcurrency(n int) Option {
	return func(a *Archive) { a.concurrency = max(n, 1) }
}

// WithLogger sets where problems are logged. The default is [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(a *Archive) { a.log = log }
}

// WithTrace sets hooks for tracing and metrics. By default there are none.
func WithTrace(t Trace) Option {
	return func(a *Archive) { a.trace = t }
}
