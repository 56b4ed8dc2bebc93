package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// A Trace is a set of optional hooks, for tracing and metrics; package otelbbsign has one for
// OpenTelemetry. Each is called when its work starts, and returns the context for that work
// and a function to call when it ends. They are called concurrently.
//
// None is given a title, a name, an address, a path or the text of an error.
type Trace struct {
	// Sync surrounds each Sync, and each of Run's retries.
	Sync func(ctx context.Context) (context.Context, func(SyncSummary))
	// Envelope surrounds the work on one envelope, for an event, a Sync or Save.
	Envelope func(ctx context.Context, envelopeID string) (context.Context, func(problems, repaired []Reason))
	// Store surrounds each call of the store, whose method is Put, Open, List or Delete. A
	// file that does not exist is no failure.
	Store func(ctx context.Context, method string) (context.Context, func(failed bool))
}

// A SyncSummary is the figures of a [Report].
type SyncSummary struct {
	Envelopes, Files int
	// Missed is 0 for the first Sync, to which no older envelope has had an event.
	Missed   int
	Problems map[Reason]int
	// Failed says that the Sync returned an error. Retry is [Report.Retry].
	Failed, Retry bool
}

func (t Trace) sync(ctx context.Context, work func(context.Context) (Report, error)) (Report, error) {
	if t.Sync == nil {
		return work(ctx)
	}
	ctx, done := t.Sync(ctx)
	r, err := work(ctx)
	summary := SyncSummary{r.Envelopes, r.Files, r.Missed, map[Reason]int{}, err != nil, r.Retry}
	if r.First {
		summary.Missed = 0
	}
	for _, p := range r.Problems {
		summary.Problems[p.Reason]++
	}
	done(summary)
	return r, err
}

func (t Trace) envelope(ctx context.Context, id string) (context.Context, func(problems, repaired []Reason)) {
	if t.Envelope == nil {
		return ctx, func(_, _ []Reason) {}
	}
	return t.Envelope(ctx, id)
}

func (t Trace) store(store Store) Store {
	if t.Store == nil {
		return store
	}
	return tracedStore{store, t}
}

type tracedStore struct {
	store Store
	trace Trace
}

func (s tracedStore) around(ctx context.Context, method string, call func(context.Context) error) error {
	ctx, done := s.trace.Store(ctx, method)
	err := call(ctx)
	done(err != nil && !errors.Is(err, fs.ErrNotExist))
	return err
}

func (s tracedStore) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	return s.around(ctx, "Put", func(ctx context.Context) error { return s.store.Put(ctx, name, content) })
}

func (s tracedStore) Open(ctx context.Context, name string) (file io.ReadCloser, err error) {
	err = s.around(ctx, "Open", func(ctx context.Context) error {
		file, err = s.store.Open(ctx, name)
		return err
	})
	return file, err
}

func (s tracedStore) List(ctx context.Context, folder string) (names []string, err error) {
	err = s.around(ctx, "List", func(ctx context.Context) error {
		names, err = s.store.List(ctx, folder)
		return err
	})
	return names, err
}

func (s tracedStore) Delete(ctx context.Context, name string) error {
	return s.around(ctx, "Delete", func(ctx context.Context) error { return s.store.Delete(ctx, name) })
}
