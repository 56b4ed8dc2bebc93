package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // s3:// URLs

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/archive/bucket"
)

// urlStart also matches a URL with a slash missing, which would otherwise become a local folder.
var urlStart = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9]+:[/\\]`)

// isBucket reports whether an archive's place is a URL, and so not a folder.
func isBucket(place string) bool { return urlStart.MatchString(place) }

// openStore returns the store at a folder, or at s3://BUCKET/PREFIX. It makes no request.
func openStore(ctx context.Context, place string) (archive.Store, error) {
	if !isBucket(place) {
		return archive.Dir(place), nil
	}
	u, err := url.Parse(strings.TrimSpace(place))
	switch {
	case err != nil || u.Scheme != "s3" || u.Host == "" || u.Fragment != "":
		return nil, errors.New("an archive is a folder or s3://BUCKET/PREFIX, where # and % are written %23 and %25")
	case u.User != nil:
		return nil, errors.New("the archive's URL must hold no credential: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	query := u.Query()
	if prefix := strings.Trim(path.Join("/", query.Get("prefix"), u.Path), "/"); prefix != "" {
		query.Set("prefix", prefix+"/")
	} else {
		query.Del("prefix")
	}
	// The archive hashes what it reads. The AWS SDK's own check would log a line for each
	// file from a server that sends no checksum.
	if !query.Has("response_checksum_validation") {
		query.Set("response_checksum_validation", "when_required")
	}
	u.Path, u.RawQuery = "", query.Encode()
	b, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, fmt.Errorf("opening the archive: %w", err)
	}
	return bucket.New(b), nil
}
