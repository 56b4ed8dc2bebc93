package archive

import (
	"context"
	"fmt"
	"io"
	"os"
)

// A download waits in the system's temporary folder until it is checked. All archives of
// a process share one budget for that, which fits Lambda's 512 MB.
//
// The size of a download is not known beforehand, so it takes blocks as it grows. If all
// downloads waited for a block, none would ever end. So when the blocks run out, three may
// go on without any, which with bb-sign's files of 50 MB adds about 150 MB to the 256.
const blockSize = 256 << 10

var (
	blocks     = make(chan struct{}, 256<<20/blockSize)
	overdrafts = make(chan struct{}, 3)
)

// A scratch is the temporary files of one transfer, and their share of the budget. Its
// zero value is ready, and it must be closed.
type scratch struct {
	files     []*os.File
	bytes     int64
	blocks    int64
	overdrawn bool
}

func (s *scratch) newFile() (*os.File, error) {
	file, err := os.CreateTemp("", "bb-sign-")
	if err != nil {
		return nil, fmt.Errorf("downloads need a temporary folder that can be written to, which TMPDIR names: %w", err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing, where the system allows it
	s.files = append(s.files, file)
	return file, nil
}

// reserve waits until n more bytes may be written.
func (s *scratch) reserve(ctx context.Context, n int64) error {
	for s.bytes += n; !s.overdrawn && s.blocks*blockSize < s.bytes; {
		select {
		case blocks <- struct{}{}:
			s.blocks++
			continue
		default:
		}
		select {
		case blocks <- struct{}{}:
			s.blocks++
		case overdrafts <- struct{}{}:
			s.overdrawn = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// metered returns a writer that reserves what it passes on to w.
func (s *scratch) metered(ctx context.Context, w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		if err := s.reserve(ctx, int64(len(p))); err != nil {
			return 0, err
		}
		return w.Write(p)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// copyOf copies a stored file of a known size. It reserves before it opens, since a store
// may have one connection, which a transfer that holds the budget is waiting for.
func (s *scratch) copyOf(ctx context.Context, size int64, open func() (io.ReadCloser, error)) (*io.SectionReader, error) {
	file, err := s.newFile()
	if err != nil {
		return nil, err
	}
	if err := s.reserve(ctx, size); err != nil {
		return nil, err
	}
	content, err := open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	size, err = io.Copy(file, content)
	return io.NewSectionReader(file, 0, size), err
}

// close has nothing to report, since the files are no longer wanted.
func (s *scratch) close() {
	for _, file := range s.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	for range s.blocks {
		<-blocks
	}
	if s.overdrawn {
		<-overdrafts
	}
}
