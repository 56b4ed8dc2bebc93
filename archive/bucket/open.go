package bucket

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"gocloud.dev/blob"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

// Open returns the store at a URL such as s3://BUCKET/PREFIX?region=eu-west-1, whose
// query has the options of its driver. Import the driver too. Open makes no request.
func Open(ctx context.Context, bucketURL string) (archive.Store, error) {
	u, err := url.Parse(strings.TrimSpace(bucketURL))
	switch {
	case err != nil || u.Host == "" || u.Fragment != "":
		return nil, errors.New("bucket: the URL must be like s3://BUCKET/PREFIX, where # and % are written %23 and %25")
	case u.User != nil:
		return nil, errors.New("bucket: the URL must hold no credential: set the driver's variables, such as AWS_SECRET_ACCESS_KEY")
	case !blob.DefaultURLMux().ValidBucketScheme(u.Scheme):
		return nil, fmt.Errorf("bucket: the program has no driver for %s://; s3://BUCKET/PREFIX needs gocloud.dev/blob/s3blob", u.Scheme)
	}
	// The Go CDK ignores a URL's path, and takes a prefix only from the query.
	query := u.Query()
	if prefix := strings.Trim(path.Join("/", query.Get("prefix"), u.Path), "/"); prefix != "" {
		query.Set("prefix", prefix+"/")
	} else {
		query.Del("prefix")
	}
	// The archive hashes what it reads. The AWS SDK's own check would log a line for each
	// file from a server that sends no checksum.
	if u.Scheme == "s3" && !query.Has("response_checksum_validation") {
		query.Set("response_checksum_validation", "when_required")
	}
	u.Path, u.RawQuery = "", query.Encode()
	b, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, fmt.Errorf("bucket: %w", err)
	}
	return New(b), nil
}
