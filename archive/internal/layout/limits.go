package layout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// limited is a store whose calls end, so that one request that is never answered cannot stop
// an archive for good.
type limited struct {
	store Store
	// patience is how long a small call, or one Read, may take.
	patience time.Duration
}

const (
	// slowestPut is the bytes that a Put must manage within each further patience.
	slowestPut = 5 << 20
	// longestList is the patiences that a listing of all envelopes may take.
	longestList = 15
)

var errNoAnswer = errors.New("the store did not answer in time")

// explain names the limit in an error that it caused.
func explain(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errNoAnswer) {
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	return err
}

func (s limited) within(ctx context.Context, patiences int64, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(patiences)*s.patience, errNoAnswer)
	defer cancel()
	return explain(ctx, call(ctx))
}

// put stores content from its start.
func (s limited) put(ctx context.Context, name string, content io.ReadSeeker) error {
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return s.within(ctx, 1+size/slowestPut, func(ctx context.Context) error { return s.store.Put(ctx, name, content) })
}

func (s limited) delete(ctx context.Context, name string) error {
	return s.within(ctx, 1, func(ctx context.Context) error { return s.store.Delete(ctx, name) })
}

// list takes a store that does not exist yet for an empty one.
func (s limited) list(ctx context.Context, folder string, patiences int64) (names []string, err error) {
	err = s.within(ctx, patiences, func(ctx context.Context) error {
		names, err = s.store.List(ctx, folder)
		return err
	})
	return names, unlessMissing(err)
}

// open limits the wait for the file and for each Read, but not the caller's time between those.
func (s limited) open(ctx context.Context, name string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(s.patience, func() { cancel(errNoAnswer) })
	defer timer.Stop()
	file, err := s.store.Open(ctx, name)
	if err != nil {
		defer cancel(nil)
		return nil, explain(ctx, err)
	}
	read := func(p []byte) (int, error) {
		timer.Reset(s.patience)
		defer timer.Stop()
		n, err := file.Read(p)
		if errors.Is(err, io.EOF) {
			return n, err
		}
		return n, explain(ctx, err)
	}
	return limitedFile{read, file, cancel}, nil
}

type limitedFile struct {
	read   func([]byte) (int, error)
	file   io.Closer
	cancel context.CancelCauseFunc
}

func (f limitedFile) Read(p []byte) (int, error) { return f.read(p) }

func (f limitedFile) Close() error {
	defer f.cancel(nil)
	return f.file.Close()
}
