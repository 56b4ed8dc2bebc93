package bucket_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/archive/archivetest"
	"github.com/binary-bridges-co/bb-sign-go/archive/bucket"
)

// A server is an S3 endpoint on loopback, a bucket's name there, and a static credential.
type server struct{ endpoint, bucket, secret string }

// realS3 makes a bucket on the server that .ci/s3 runs.
func realS3(t *testing.T) server {
	s := server{os.Getenv("BBSIGN_TEST_S3"), strings.ToLower(rand.Text()), os.Getenv("AWS_SECRET_ACCESS_KEY")}
	if s.endpoint == "" {
		t.Skip("run the tests under .ci/s3 for a real S3 server")
	}
	_, err := s.client().CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &s.bucket})
	require.NoError(t, err)
	// SeaweedFS makes a bucket's volumes at its first write, so wait until one succeeds.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NoError(c, s.store(t).Put(t.Context(), "ready", strings.NewReader("ready")))
	}, 2*time.Minute, 100*time.Millisecond)
	require.NoError(t, s.store(t).Delete(t.Context(), "ready"))
	return s
}

func (s server) client() *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &s.endpoint, UsePathStyle: true, Region: "us-east-1",
		Credentials:                credentials.NewStaticCredentialsProvider("test", s.secret, ""),
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
	})
}

func (s server) store(t *testing.T) archive.Store {
	b, err := s3blob.OpenBucket(t.Context(), s.client(), s.bucket, nil)
	require.NoError(t, err)
	return bucket.New(blob.PrefixedBucket(b, t.Name()+"/"))
}

// behind returns s with a handler of ours in place of the server, or in front of it.
func (s server) behind(t *testing.T, h http.HandlerFunc) server {
	front := httptest.NewServer(h)
	t.Cleanup(front.Close)
	s.endpoint = front.URL
	return s
}

func TestOnS3(t *testing.T) {
	archivetest.TestStore(t, realS3(t).store)
}

func requireFailures(t *testing.T, store archive.Store) {
	t.Helper()
	_, listErr := store.List(t.Context(), "")
	_, openErr := store.Open(t.Context(), "a/file")
	for call, err := range map[string]error{"List": listErr, "Open": openErr, "Delete": store.Delete(t.Context(), "a/file")} {
		require.Error(t, err, call)
		require.NotErrorIs(t, err, fs.ErrNotExist, call)
	}
}

func TestAMissingBucketOrAWrongSecretIsNotAnEmptyArchive(t *testing.T) {
	s := realS3(t)
	requireFailures(t, server{s.endpoint, "mistyped", s.secret}.store(t))
	requireFailures(t, server{s.endpoint, s.bucket, "wrong"}.store(t))
}

func TestRefusalsAreNotAnEmptyArchive(t *testing.T) {
	for body, status := range map[string]int{
		"<Error><Code>NoSuchBucket</Code></Error>": http.StatusNotFound,
		"<Error><Code>AccessDenied</Code></Error>": http.StatusForbidden,
		"<html>No such site</html>":                http.StatusNotFound,
	} {
		requireFailures(t, server{"", "b", "secret"}.behind(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, body, status)
		}).store(t))
	}
}

func TestAFileInColdStorageIsNotMissing(t *testing.T) {
	_, err := server{"", "b", "secret"}.behind(t, func(w http.ResponseWriter, r *http.Request) {
		if key := r.URL.Query().Get("prefix"); key != "" {
			_, _ = io.WriteString(w, "<ListBucketResult><Contents><Key>"+key+"</Key><LastModified>2027-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>")
		} else {
			http.Error(w, "<Error><Code>ObjectNotInActiveTierError</Code></Error>", http.StatusForbidden)
		}
	}).store(t).Open(t.Context(), "a/file")
	require.ErrorContains(t, err, "cold storage")
	assert.NotErrorIs(t, err, fs.ErrNotExist)
}

func TestAnUploadDamagedOnItsWayIsNotKept(t *testing.T) {
	s := realS3(t)
	target, err := url.Parse(s.endpoint)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var toDamage atomic.Int32
	store := s.behind(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if i := bytes.Index(body, []byte("rent")); i >= 0 && toDamage.Add(-1) >= 0 {
			body[i] = 'd'
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}).store(t)

	for name, padding := range map[string]int{"a/small.pdf": 0, "a/in parts.pdf": 20 << 20, "a/audit-trail.json": 0} {
		content := "rent" + strings.Repeat(" ", padding)
		toDamage.Store(100)
		require.ErrorContains(t, store.Put(t.Context(), name, strings.NewReader(content)), "damaged")
		_, err := store.Open(t.Context(), name)
		require.ErrorIs(t, err, fs.ErrNotExist)

		toDamage.Store(1)
		require.NoError(t, store.Put(t.Context(), name, strings.NewReader(content)))
		file, err := store.Open(t.Context(), name)
		require.NoError(t, err)
		start, err := io.ReadAll(io.LimitReader(file, 4))
		require.NoError(t, errors.Join(err, file.Close()))
		assert.Equal(t, "rent", string(start))
	}
}

func TestAURLsPathIsThePrefix(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_PROFILE", "")
	paths := make(chan string, 1)
	s := server{}.behind(t, func(_ http.ResponseWriter, r *http.Request) { paths <- r.URL.Path })
	for _, place := range []string{"b/prod/north?", "b/prod/north/?", "b?prefix=prod/north&", "b/north?prefix=prod/&"} {
		store, err := bucket.Open(t.Context(), "s3://"+place+"region=us-east-1&use_path_style=true&endpoint="+s.endpoint+"\n")
		require.NoError(t, err)
		require.NoError(t, store.Put(t.Context(), "file", strings.NewReader("")))
		assert.Equal(t, "/b/prod/north/file", <-paths, place)
	}
}
