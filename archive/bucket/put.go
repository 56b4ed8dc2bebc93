package bucket

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"mime"
	"path"

	"gocloud.dev/blob"
)

func (s store) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	sum, err := hash(content)
	if err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	contentType := cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
	err = s.bucket.Upload(ctx, name, content, &blob.WriterOptions{ContentType: contentType, ContentMD5: sum})
	if err != nil || contentType != "application/pdf" {
		return err
	}

	// Some S3 servers ignore an upload's checksum, so a PDF's hash is asked for afterwards.
	// That cannot be done for a manifest, which another replica may rightly have replaced.
	if ok, err := s.holds(ctx, name, sum); ok || err != nil {
		return err
	}
	return errors.Join(fmt.Errorf("bucket: %q was damaged on its way to the bucket", name), s.Delete(ctx, name))
}

func (s store) holds(ctx context.Context, name string, sum []byte) (bool, error) {
	if attributes, err := s.bucket.Attributes(ctx, name); err != nil || bytes.Equal(attributes.MD5, sum) {
		return err == nil, err
	}
	// S3 reports no true MD5 for a file that was uploaded in parts, or encrypted with KMS.
	file, err := s.Open(ctx, name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	stored, err := hash(file)
	return bytes.Equal(stored, sum), err
}

// hash is MD5, which is the one that every driver knows. It guards against accidents only.
func hash(content io.Reader) ([]byte, error) {
	h := md5.New()
	_, err := io.Copy(h, content)
	return h.Sum(nil), err
}
