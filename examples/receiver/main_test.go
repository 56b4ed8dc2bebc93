package main

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

func TestCatchingUpAfterBBSignDisabledTheEndpoint(t *testing.T) {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	sub := srv.Subscribe("http://" + listener.Addr().String() + "/webhooks/bb-sign")
	send := func() string {
		id, err := srv.Seed(bbsigntest.Sample{})
		require.NoError(t, err)
		return id
	}

	closed := make(chan *client.Envelope, 10)
	signed := archive.New(srv.Client(), archive.Dir(t.TempDir()), archive.WithOnClosed(func(_ context.Context, e *client.Envelope) error {
		closed <- e
		return nil
	}))
	start := func() (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- serve(ctx, listener, sub.Secret(), signed) }()
		return func() {
			cancel()
			require.NoError(t, <-ended)
		}
	}

	stop := start()
	old := send() // which will have left the list by the time that the receiver is back
	srv.Settle()
	stop()

	srv.Advance(29 * 24 * time.Hour)
	completed, cancelled, late := send(), send(), send()
	srv.Advance(15 * time.Hour)
	require.False(t, sub.Enabled())
	require.NoError(t, srv.SignAll(old))
	require.NoError(t, srv.SignAll(completed))
	require.NoError(t, srv.Client().CancelEnvelope(t.Context(), cancelled))
	srv.Advance(3 * 24 * time.Hour)

	listener, err = net.Listen("tcp", listener.Addr().String())
	require.NoError(t, err)
	stop = start()
	table := map[string]events.EnvelopeStatus{}
	await := func(n int) {
		for len(table) < n {
			select {
			case e := <-closed:
				table[e.ID] = e.Status
			case <-time.After(time.Minute):
				require.FailNow(t, "the application was not told", table)
			}
		}
	}
	await(3)
	srv.Advance(6 * time.Hour)
	require.True(t, sub.Enabled(), "a probe found the endpoint")
	require.NoError(t, srv.SignAll(late))
	await(4)
	stop()

	assert.Equal(t, map[string]events.EnvelopeStatus{old: "COMPLETED", completed: "COMPLETED", late: "COMPLETED", cancelled: "CANCELLED"}, table)
	report, err := signed.Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, archive.Report{Envelopes: 3, Files: 9, Unconfirmed: 2}, report)
}

func TestItDoesNotStartOnAFolderThatTakesNoWrite(t *testing.T) {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	err := serve(t.Context(), nil, "c2VjcmV0LXVzZWQtb25seS1ieS10aGVzZS10ZXN0cyE=", archive.New(srv.Client(), archive.Dir(file)))
	require.ErrorContains(t, err, "cannot be written to")
}
