package main

import (
	"context"
	"regexp"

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
	return bucket.Open(ctx, place)
}
