package bucket

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"gocloud.dev/blob"
	"golang.org/x/sync/semaphore"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

const (
	// maxUploading is how many bytes a process uploads at once. Drivers hold them in memory.
	maxUploading = 32 << 20
	maxUploads   = 3
)

var uploading = semaphore.NewWeighted(maxUploading)

var contentTypes = map[string]string{".pdf": "application/pdf", ".json": "application/json"}

// Put sends a checksum with the content, so that the bucket refuses a damaged upload.
// Some S3 servers ignore that, so it also asks for a document's hash afterwards. It does
// not for the archive's own records, which another replica may rightly have replaced.
func (s store) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	sum, size, err := hash(content)
	if err != nil {
		return err
	}
	ext := strings.ToLower(path.Ext(name))
	opts := &blob.WriterOptions{ContentType: cmp.Or(contentTypes[ext], "application/octet-stream"), ContentMD5: sum}
	isDocument := ext == ".pdf" || path.Base(name) == archive.AuditTrailName
	for range maxUploads {
		if err := s.upload(ctx, name, content, size, opts); err != nil || !isDocument {
			return err
		}
		if ok, err := s.holds(ctx, name, sum); ok || err != nil {
			return err
		}
	}
	return errors.Join(fmt.Errorf("bucket: %q was damaged on its way to the bucket, %d times", name, maxUploads), s.Delete(ctx, name))
}

func (s store) upload(ctx context.Context, name string, content io.ReadSeeker, size int64, opts *blob.WriterOptions) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if size > 64<<10 { // small records never queue behind a large file
		if err := uploading.Acquire(ctx, min(size, maxUploading)); err != nil {
			return err
		}
		defer uploading.Release(min(size, maxUploading))
	}
	return s.bucket.Upload(ctx, name, content, opts)
}

func (s store) holds(ctx context.Context, name string, sum []byte) (bool, error) {
	attributes, err := s.bucket.Attributes(ctx, name)
	if err != nil || bytes.Equal(attributes.MD5, sum) {
		return err == nil, err
	}
	// S3 reports no true MD5 for a file that was uploaded in parts, or encrypted with KMS.
	file, err := s.Open(ctx, name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	stored, _, err := hash(file)
	return bytes.Equal(stored, sum), err
}

// hash is MD5, which is the one that every driver knows. It guards against accidents only.
func hash(content io.Reader) (sum []byte, size int64, err error) {
	h := md5.New()
	size, err = io.Copy(h, content)
	return h.Sum(nil), size, err
}
