package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A Store holds an archive's files. It asks only for what a bucket can do, so that
// replicas can share one. Names are slash-separated paths. Its methods are called
// concurrently, and each must see what an earlier one did.
type Store interface {
	// Put makes or replaces a file, whole or not at all, and returns once it is
	// durable. If reading content fails, it must change nothing and return an error.
	Put(ctx context.Context, name string, content io.Reader) error
	// Open returns a file's content, or an error that is [io/fs.ErrNotExist].
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the base names of the files and folders directly in a folder,
	// where "" is the top. A folder that does not exist is empty.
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

// A draft is a file on its way into the store, where it appears only on commit.
type draft struct {
	*io.PipeWriter
	put chan error
}

func (a *Archive) newDraft(ctx context.Context, name string) draft {
	r, w := io.Pipe()
	d := draft{w, make(chan error, 1)}
	go func() {
		err := a.store.Put(ctx, name, r)
		r.CloseWithError(err)
		d.put <- err
	}()
	return d
}

// end commits the draft, unless there is a reason not to, which it then returns.
func (d draft) end(reason error) error {
	if reason == nil {
		_ = d.Close()
		return <-d.put
	}
	_ = d.CloseWithError(errAbandoned) // not the reason itself, which a store could take for io.EOF
	if err := <-d.put; err == nil {
		return errors.Join(reason, errors.New("the store ignored the failure, and may have kept a partial file"))
	}
	return reason
}

var errAbandoned = errors.New("the download did not succeed")
