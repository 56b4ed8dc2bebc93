package main_test

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

func TestAMistypedBucketURLNeverBecomesAFolder(t *testing.T) {
	s := newShell(t)
	for _, place := range []string{"s3:/contracts/signed", "s3://", "gs://contracts", "s3://contracts/a#b", "s3://id:hush@contracts"} {
		out := s.fails("archive", "sync", place)
		assert.Regexp(t, "s3://BUCKET/PREFIX|AWS_SECRET_ACCESS_KEY", out, place)
		assert.NotContains(t, out, "hush")
	}
	left, err := os.ReadDir(s.dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestEveryVerbOnS3(t *testing.T) {
	if os.Getenv("BBSIGN_TEST_S3") == "" {
		t.Skip("run the tests under .ci/s3 for a real S3 server")
	}
	s, name, query := newShell(t), strings.ToLower(rand.Text()), "?use_path_style=true&endpoint="+os.Getenv("BBSIGN_TEST_S3")
	b, err := blob.OpenBucket(t.Context(), "s3://"+name+query)
	require.NoError(t, err)
	var api *s3.Client
	require.True(t, b.As(&api))
	_, err = api.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	require.NoError(t, err)
	place, id := "s3://"+name+"/signed"+query, s.seedSigned(bbsigntest.Sample{})

	s.ok("archive", "sync", place)
	_, stderr := s.start("archive", "check", "S3://"+name+"/signed/"+query).exits(0)
	assert.NotContains(t, stderr, "SDK")
	assert.Contains(t, s.ok("archive", "list", place), id)
	s.ok("archive", "export", place, "all.zip")
	pdf, err := b.ReadAll(t.Context(), "signed/"+id+"/contract.pdf")
	require.NoError(t, err)
	s.write("copy.pdf", string(pdf))
	s.ok("verify-pdf", "--archive", place, "copy.pdf")

	require.NoError(t, b.Delete(t.Context(), "signed/"+id+"/contract.pdf"))
	assert.Contains(t, s.fails("archive", "check", place), "missing")
	s.ok("archive", "repair", place)
	s.ok("archive", "forget", place, id)

	s.start("serve", "--listen", "127.0.0.1:0", "--archive", "s3://"+name+"/served"+query).await(`listening url=`)
	assert.Contains(t, s.fails("archive", "sync", "s3://mistyped/signed"+query), "NoSuchBucket")
	s.fails("archive", "check", "s3://"+name+"/singed"+query)
	s.with("AWS_SECRET_ACCESS_KEY=wrong").fails("archive", "list", place)
}
