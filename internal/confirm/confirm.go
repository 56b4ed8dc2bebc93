// Package confirm has the rule for a signed PDF whose hash is not known: it is kept if
// its seal is intact, or else if two downloads agree.
//
// A seal that is missing or cannot be read never refuses a file, because bb-sign's copy
// may be the only one, and its seals may be of a kind that package seal does not know.
package confirm

import (
	"errors"
	"io"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// maxDownloads lets two sound downloads outvote a damaged one.
const maxDownloads = 3

// ErrDisagree means that no download could be confirmed.
var ErrDisagree = errors.New("the file has no intact seal, and three downloads of it all differ: something on the way damages it")

// A File holds a download. An [os.File] is one.
type File interface {
	io.WriteSeeker
	io.ReaderAt
	Truncate(size int64) error
}

// A Result describes what the file holds.
type Result struct {
	Size   int64
	SHA256 string
	// Seal is the file's intact seal. If it is nil, two downloads agreed, and SealErr says
	// what is wrong with the seal.
	Seal    *seal.Seal
	SealErr error
}

// Download has fetch write to file, which must be empty, until the rule is met. fetch
// returns the size and hash of what it wrote, and its error ends the download.
func Download(file File, fetch func(io.Writer) (size int64, sha256 string, err error)) (Result, error) {
	var earlier []string
	for range maxDownloads {
		size, sum, err := fetch(file)
		if err != nil {
			return Result{}, err
		}
		found, sealErr := seal.Inspect(file, size)
		if sealErr == nil || slices.Contains(earlier, sum) {
			return Result{size, sum, found, sealErr}, nil
		}
		earlier = append(earlier, sum)
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return Result{}, err
		}
		if err := file.Truncate(0); err != nil {
			return Result{}, err
		}
	}
	return Result{}, ErrDisagree
}
