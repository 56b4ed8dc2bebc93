package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

// These checks say how the chaos test must end.

func (c *cluster) requireAnEmptyInbox() {
	pool, err := pgxpool.New(c.t.Context(), c.set.databaseURL)
	require.NoError(c.t, err)
	defer pool.Close()
	admin, err := inboxpg.OpenAdmin(c.t.Context(), pool)
	require.NoError(c.t, err)
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		stats, err := admin.Stats(c.t.Context())
		require.NoError(t, err)
		require.Equal(t, inbox.Stats{Finished: stats.Finished}, stats)
		require.Greater(t, stats.Finished, 500)
	}, 5*time.Minute, time.Second)
	require.NoError(c.t, admin.Close(c.t.Context()))
}

// requireEveryFileProven also tells the events' work from that of catching up: only an event
// gives a signed PDF's hash.
func (c *cluster) requireEveryFileProven(o *office) {
	ctx := c.t.Context()
	store, err := openStore(ctx, c.set, o.agency)
	require.NoError(c.t, err)
	signed := archive.New(nil, store)
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		report, err := signed.Check(ctx)
		require.NoError(t, err)
		require.NoError(t, report.Err())
		require.Equal(t, o.webhook.Enabled(), report.Unconfirmed == 0, "%d files of %s have no hash", report.Unconfirmed, o.agency)
		files := 0
		for m, err := range signed.All(ctx, archive.Filter{}) {
			require.NoError(t, err)
			require.True(t, m.Complete())
			files += len(m.Files)
			file, err := signed.Open(ctx, m.Envelope.ID, archive.CertificateName)
			require.NoError(t, err)
			pdf, err := io.ReadAll(file)
			require.NoError(t, errors.Join(err, file.Close()))
			_, err = seal.Verify(bytes.NewReader(pdf), int64(len(pdf)), o.srv.SealCertificate())
			require.NoError(t, err)
		}
		require.Equal(t, 3*completedLeases, files, "a signed PDF, a certificate and an audit trail for each")
	}, 3*time.Minute, time.Second)
	assert.GreaterOrEqual(c.t, o.srv.Calls()["download"], 3*completedLeases+rounds/2, "corrupt downloads were made again")
}

func (c *cluster) requireEveryLeaseRight(o *office) {
	ctx := c.t.Context()
	for n, id := range o.envelopes {
		require.EventuallyWithT(c.t, func(t *assert.CollectT) {
			p, err := o.progress(ctx, fmt.Sprint(n))
			require.NoError(t, err)
			require.Equal(t, progress{EnvelopeID: id, Status: fate(n)}, p)
			pdf, err := o.pdf(ctx, fmt.Sprint(n))
			if fate(n) != events.EnvelopeStatusCompleted {
				require.ErrorContains(t, err, "404")
				return
			}
			require.NoError(t, err)
			_, err = seal.Verify(bytes.NewReader(pdf), int64(len(pdf)), o.srv.SealCertificate())
			require.NoError(t, err)
			require.True(t, bytes.HasPrefix(pdf, o.lease(n).PDF), "the file is another lease's")
		}, 3*time.Minute, 50*time.Millisecond, "lease %d of %s", n, o.agency)
	}
}

func (c *cluster) requireOnlyItsOwn(o *office) {
	t, ctx := c.t, c.t.Context()
	var billed, completed, folders []string
	for e, err := range o.srv.Client().AllEnvelopes(ctx, client.ListEnvelopesParams{}) {
		require.NoError(t, err)
		if billed = append(billed, e.ID); e.Status == events.EnvelopeStatusCompleted {
			completed = append(completed, e.ID)
		}
	}
	require.ElementsMatch(t, o.envelopes[:], billed, "each lease is billed once")

	store, err := openStore(ctx, c.set, o.agency)
	require.NoError(t, err)
	folders, err = store.List(ctx, "")
	require.NoError(t, err)
	assert.ElementsMatch(t, append(completed, ".state"), folders)

	conn, err := pgx.Connect(ctx, c.set.databaseURL)
	require.NoError(t, err)
	rows, _ := conn.Query(ctx, "SELECT DISTINCT envelope FROM statuses WHERE agency = $1", o.agency)
	known, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.NoError(t, conn.Close(ctx))
	assert.ElementsMatch(t, billed, known)

	for _, other := range c.offices {
		if other != o {
			_, err := desk{o.url, o.agency, other.key}.pdf(ctx, "0")
			require.ErrorContains(t, err, "401")
		}
	}
}
