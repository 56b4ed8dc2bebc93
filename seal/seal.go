package seal

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"time"
)

// The verdicts on a file, for [errors.Is]. An error that is none of them says nothing
// of the file, such as a failure to read it.
var (
	// ErrNone is a file with no seal.
	ErrNone = errors.New("seal: the file has no seal")
	// ErrBroken is a seal that does not match its file, or that cannot be read. The second
	// kind is no proof of damage, and also matches [errors.ErrUnsupported].
	ErrBroken = errors.New("seal: the seal is broken")
	// ErrChangedAfter is a sound seal with bytes added after it, which can change what
	// the pages show.
	ErrChangedAfter = errors.New("seal: the file was changed after it was sealed")
	// ErrUntrusted is an intact seal that no trusted certificate vouches for.
	ErrUntrusted = errors.New("seal: the sealer is not trusted")
)

// A Seal is the last signature of a PDF, which covers the whole file.
type Seal struct {
	// Certificate is the sealer's. Anyone can make one with any name in it, so its names
	// mean something only when it comes from [Verify].
	Certificate *x509.Certificate
	// SealedAt is the time that the sealer claims, or zero if the seal has none.
	SealedAt time.Time

	embedded []*x509.Certificate
}

// maxTries bounds how many signatures of one file are decoded and checked. A genuine file needs one try.
const maxTries = 8

// Inspect returns a PDF's last seal if it is intact and covers every byte but its own
// value. That says nothing of who sealed it: someone who alters a file can seal it again.
func Inspect(pdf io.ReaderAt, size int64) (*Seal, error) {
	if size < 0 {
		return nil, errors.New("seal: the file's size is negative")
	}
	file := io.NewSectionReader(pdf, 0, size)
	var verdict error // on the last seal, unless one before it turns out to cover the file
	tries := 0
	for r, err := range byteRanges(file) {
		if err != nil {
			return nil, err
		}
		if verdict != nil && r.end != size {
			continue
		}
		var s *Seal
		if err = r.fit(file); err == nil {
			if tries++; tries > maxTries {
				return nil, broken("more than %d signatures claim the file", maxTries)
			}
			s, err = r.seal(file)
		}
		switch {
		case err == nil && r.end == size:
			return s, nil
		case err == nil:
			verdict = fmt.Errorf("%w: the seal covers the first %d of its %d bytes", ErrChangedAfter, r.end, size)
		case !errors.Is(err, ErrBroken):
			return nil, err
		case verdict == nil && !r.inStream:
			verdict = err
		}
	}
	if verdict == nil {
		return nil, unsealed(file)
	}
	return nil, verdict
}

func broken(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrBroken, fmt.Errorf(format, args...))
}

func unreadable(format string, args ...any) error {
	return broken("it cannot be read (%w): %w", errors.ErrUnsupported, fmt.Errorf(format, args...))
}

// unsealed also says if a file may only have lost its seal, which comes last.
func unsealed(file *io.SectionReader) error {
	tail := make([]byte, min(file.Size(), 1024))
	if err := readAt(file, tail, file.Size()-int64(len(tail))); err != nil {
		return err
	}
	if !bytes.Contains(tail, []byte("%%EOF")) {
		return fmt.Errorf("%w, and does not end as a PDF does: it may be cut short", ErrNone)
	}
	return ErrNone
}
