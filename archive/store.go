package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A Store holds an archive's files. It asks only for what a bucket can do, so that
// replicas can share one. Names are slash-separated paths. Its methods are called
// concurrently, and each must see what an earlier one did. No call waits for another,
// so a store may limit how many run at once.
type Store interface {
	// Put makes or replaces a file, whole or not at all, and returns once it is
	// durable. The content is already complete and checked.
	Put(ctx context.Context, name string, content io.ReadSeeker) error
	// Open returns a file's content, or an error that is [io/fs.ErrNotExist].
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the base names of the files and folders directly in a folder,
	// where "" is the top. A folder that does not exist is empty, but a store that
	// does not exist yet may give [io/fs.ErrNotExist].
	List(ctx context.Context, folder string) ([]string, error)
	// Delete removes a file. One that does not exist is no error.
	Delete(ctx context.Context, name string) error
}

func (a *Archive) read(ctx context.Context, name string) ([]byte, error) {
	file, err := a.store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

type nameSet map[string]bool

func (a *Archive) namesIn(ctx context.Context, folder string) (nameSet, error) {
	names, err := a.store.List(ctx, folder)
	set := make(nameSet, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set, err
}

// measure returns the size and hash of what is stored under name.
func (a *Archive) measure(ctx context.Context, name string) (client.Download, error) {
	file, err := a.store.Open(ctx, name)
	if err != nil {
		return client.Download{}, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return client.Download{Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}
