package layout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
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

func (s limited) within(ctx context.Context, patiences int64, call func(context.Context) error) error {
	ctx, dog := watchdog.Watch(ctx, time.Duration(patiences)*s.patience)
	defer dog.Stop()
	return blameStore(dog.Explain(call(ctx)))
}

// blameStore tells a store that has stalled from a download that has.
func blameStore(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the store did not answer in time: %w", err)
	}
	return err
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
	ctx, dog := watchdog.Watch(ctx, s.patience)
	file, err := s.store.Open(ctx, name)
	if err != nil {
		defer dog.Stop()
		return nil, blameStore(dog.Explain(err))
	}
	return limitedFile{dog.Reader(file), file, dog}, nil
}

type limitedFile struct {
	watched io.Reader
	file    io.Closer
	dog     *watchdog.Dog
}

func (f limitedFile) Read(p []byte) (int, error) {
	n, err := f.watched.Read(p)
	return n, blameStore(err)
}

func (f limitedFile) Close() error {
	defer f.dog.Stop()
	return f.file.Close()
}
