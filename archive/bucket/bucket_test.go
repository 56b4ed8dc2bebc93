package bucket_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

	store, err := bucket.Open(ctx, "mem://contracts/signed") // or s3://, gs:// or azblob://
	if err != nil {
		panic(err)
	}
	if _, err := archive.New(srv.Client(), store).Sync(ctx); err != nil {
		panic(err)
	}

	fmt.Println(store.List(ctx, id))
	// Output: [audit-trail.json contract.pdf evidence-certificate.pdf manifest.json] <nil>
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

func TestOpenNamesWhatIsWrongWithAURL(t *testing.T) {
	for url, cause := range map[string]string{
		"contracts/signed": "must be like", "mem:/contracts": "must be like", "mem://contracts/a#b": "must be like",
		"mem://id:hush@contracts": "no credential", "gs://contracts": "no driver for gs://",
	} {
		_, err := bucket.Open(t.Context(), url)
		require.ErrorContains(t, err, cause, url)
		assert.NotContains(t, err.Error(), "hush")
	}
}
