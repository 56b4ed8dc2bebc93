package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuickstartSavesThePDFThatTheEventVouchesFor(t *testing.T) {
	var out strings.Builder
	dir := t.TempDir()
	require.NoError(t, run(t.Context(), &out, dir))

	saved, err := filepath.Glob(filepath.Join(dir, "*", "lease.pdf"))
	require.NoError(t, err)
	require.Len(t, saved, 1)
	pdf, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	assert.Contains(t, out.String(), saved[0])
	assert.Contains(t, out.String(), fmt.Sprintf("the event gave: %x", sha256.Sum256(pdf)))
	assert.Equal(t, 2, strings.Count(out.String(), "signer.signed"))
}
