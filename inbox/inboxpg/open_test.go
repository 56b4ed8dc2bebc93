package inboxpg_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxpg"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// The tests that need a server are in package inbox.

func TestOpenRefusesANilPool(t *testing.T) {
	_, err := inboxpg.Open(t.Context(), nil, webhooks.Callbacks{})
	assert.ErrorContains(t, err, "the pool is nil")
}

func TestOpenRefusesAnOddSchemaName(t *testing.T) {
	for _, name := range []string{"Inbox", "1st", "a.b", `a"b`, "a\n", strings.Repeat("a", 47)} {
		_, err := inboxpg.Open(t.Context(), nil, webhooks.Callbacks{}, inboxpg.WithSchema(name))
		assert.ErrorContains(t, err, "WithSchema", name)
	}
}

func TestOpenGivesUpOnASilentServerAndKeepsThePasswordToItself(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, silent.Close()) }()
	pool, err := pgxpool.New(t.Context(), "postgres://app:hunter2@"+silent.Addr().String()+"/app")
	require.NoError(t, err)
	defer pool.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()

	box, err := inboxpg.Open(ctx, pool, webhooks.Callbacks{})

	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NotContains(t, err.Error(), "hunter2")
	assert.Nil(t, box)
}
