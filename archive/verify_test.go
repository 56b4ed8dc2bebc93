package archive_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

func TestVerifyByFileConfirmsWhatItKnowsAndLeavesTheRestAlone(t *testing.T) {
	w := newWorld(t)
	known, old := w.complete(), w.complete()
	require.NoError(t, w.ForgetSignedCopies(old))
	w.sync()
	w.ResetCalls()
	assert.Equal(t, archive.Report{Envelopes: 2, Rehashed: 2, Unconfirmed: 1}, w.sync(archive.WithVerifyByFile()))
	require.NoError(t, w.sync(archive.WithVerifyByFile()).Err())
	_, err := w.archive(archive.WithVerifyByFile()).Save(t.Context(), old)
	require.NoError(t, err)

	assert.Equal(t, archive.EvidenceHash, w.manifest(known).Files[0].ConfirmedBy)
	assert.True(t, w.manifest(old).Files[0].Unconfirmed)
	assert.Empty(t, w.check())
	assert.Equal(t, 2, w.Calls()["verifyDocumentFile"])
	assert.Zero(t, w.Calls()["download"])
}

func TestVerifyByFileKeepsToTheRateLimit(t *testing.T) {
	w := newWorld(t)
	id := w.complete("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l")
	w.sync()
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := w.archive(archive.WithVerifyByFile()).Save(ctx, id)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.LessOrEqual(t, w.Calls()["verifyDocumentFile"], 10)
}
