package archive

import (
	"context"
	"io"
)

// A Store holds an archive's files. It asks only for what a bucket can do, so that
// replicas can share one. Names are slash-separated paths. Its methods are called
// concurrently, and each must see what an earlier one did. No call waits for another,
// so a store may limit how many run at once. A call or a read that takes over a minute has
// its context cancelled; a large Put and a listing of all envelopes get longer.
//
// [Dir] is one, and package archive/bucket has one for S3, GCS and Azure. Hold your own
// to these promises with archivetest.TestStore.
type Store interface {
	// Put makes or replaces a file, whole or not at all, and returns once it is
	// durable. The content is at offset 0, and is already complete and checked.
	// If reading it fails, or ctx ends before it is read, Put fails and changes nothing.
	Put(ctx context.Context, name string, content io.ReadSeeker) error
	// Open returns a file's content, or an error that is [io/fs.ErrNotExist].
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the base names of the files and folders directly in a folder,
	// where "" is the top. A folder that does not exist is empty, but a store that
	// does not exist yet may give [io/fs.ErrNotExist]. A folder that has been emptied
	// may still be listed.
	List(ctx context.Context, folder string) ([]string, error)
	// Delete removes a file. One that does not exist is no error.
	Delete(ctx context.Context, name string) error
}
