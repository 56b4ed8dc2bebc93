package bucket_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/archive/archivetest"
	"github.com/binary-bridges-co/bb-sign-go/archive/bucket"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

func Example() {
	ctx := context.Background()
	srv := bbsigntest.NewServer() // stands in for bb-sign
	defer srv.Close()
	id, err := srv.Seed(bbsigntest.Sample{})
	if err != nil || srv.SignAll(id) != nil {
		panic("the sample was not signed")
	}

	b, err := blob.OpenBucket(ctx, "mem://") // or "s3://contracts?prefix=signed/"
	if err != nil {
		panic(err)
	}
	if _, err := archive.New(srv.Client(), bucket.New(b)).Sync(ctx); err != nil {
		panic(err)
	}

	fmt.Println(b.Exists(ctx, id+"/contract.pdf"))
	// Output: true <nil>
}

func TestInMemory(t *testing.T) {
	archivetest.TestStore(t, func(*testing.T) archive.Store { return bucket.New(memblob.OpenBucket(nil)) })
}

func TestFilesGetTheirContentType(t *testing.T) {
	b := memblob.OpenBucket(nil)
	for name, want := range map[string]string{
		"a/Lease.PDF": "application/pdf", "a/manifest.json": "application/json", ".state/known/a": "application/octet-stream",
	} {
		require.NoError(t, bucket.New(b).Put(t.Context(), name, strings.NewReader("<html>")))
		attributes, err := b.Attributes(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, want, attributes.ContentType)
	}
}

// A failingDisk gives other bytes when it is read again.
type failingDisk struct{ *strings.Reader }

func (d failingDisk) Seek(int64, int) (int64, error) {
	d.Reset("damaged")
	return 0, nil
}

func TestContentThatDiffersFromItsHashIsNotStored(t *testing.T) {
	b := memblob.OpenBucket(nil)
	require.ErrorContains(t, bucket.New(b).Put(t.Context(), "a/file", failingDisk{strings.NewReader("content")}), "did not match")
	exists, err := b.Exists(t.Context(), "a/file")
	require.NoError(t, err)
	assert.False(t, exists)
}

func TestAFolderMadeInAConsoleIsNotItsOwnEntry(t *testing.T) {
	b := memblob.OpenBucket(nil)
	require.NoError(t, b.WriteAll(t.Context(), "a/", nil, nil))
	names, err := bucket.New(b).List(t.Context(), "a")
	require.NoError(t, err)
	assert.Empty(t, names)
}
