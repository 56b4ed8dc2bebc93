// Package bucket keeps an archive in S3, Google Cloud Storage or Azure Blob Storage,
// through the Go CDK. Import the one driver that you use:
//
//	import _ "gocloud.dev/blob/s3blob"
//
//	store, err := bucket.Open(ctx, "s3://contracts/signed")
//	signed := archive.New(c, store)
//
// Any number of replicas may share a store. Their credential must be able to list, read,
// write and delete.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

// New returns a store in a bucket that you have set up yourself, and will close.
func New(b *blob.Bucket) archive.Store { return store{b} }

type store struct{ bucket *blob.Bucket }

func (s store) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	var file *blob.Reader
	err := s.onFile(ctx, name, func() (err error) {
		file, err = s.bucket.NewReader(ctx, name, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (s store) Delete(ctx context.Context, name string) error {
	err := s.onFile(ctx, name, func() error { return s.bucket.Delete(ctx, name) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s store) List(ctx context.Context, folder string) (names []string, _ error) {
	if folder != "" {
		folder += "/"
	}
	for objects := s.bucket.List(&blob.ListOptions{Prefix: folder, Delimiter: "/"}); ; {
		object, err := objects.Next(ctx)
		if err == io.EOF { //nolint:errorlint // a wrapped io.EOF is a lost connection, not the end of the list
			return names, nil
		} else if err != nil {
			return nil, fmt.Errorf("bucket: listing %q: %w", folder, err)
		}
		// A cloud console makes a folder as an empty object with the folder's own name.
		if name := strings.TrimSuffix(strings.TrimPrefix(object.Key, folder), "/"); name != "" {
			names = append(names, name)
		}
	}
}

// onFile makes a call, and returns [fs.ErrNotExist] only if the file is known to be absent.
// Drivers also say "not found" of a missing bucket, of a file in cold storage and, on
// Google Cloud, of a refused credential. A listing tells those apart.
func (s store) onFile(ctx context.Context, name string, call func() error) error {
	absent := &fs.PathError{Op: "find", Path: name, Err: fs.ErrNotExist}
	var err error
	for range 3 { // another replica may write the file between the call and the listing
		if err = call(); gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
		if s3, ok := errors.AsType[s3Error](err); ok && s3.ErrorCode() == "NoSuchKey" {
			return absent
		}
		first, _, listErr := s.bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: name})
		if listErr != nil {
			return fmt.Errorf("bucket: looking for %q: %w", name, listErr)
		} else if len(first) == 0 || first[0].Key != name {
			return absent
		}
	}
	return fmt.Errorf("bucket: %q is listed but cannot be reached; is it in cold storage? %w", name, err)
}

// An s3Error has S3's own name for a failure.
type s3Error interface {
	error
	ErrorCode() string
}
