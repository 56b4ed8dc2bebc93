package wholefile

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The folders of /proc answer fsync as those of some network shares do.
func TestAFolderThatCannotBeSyncedIsNoError(t *testing.T) {
	folder, err := os.Open("/proc")
	require.NoError(t, err)
	refusal := folder.Sync()
	require.NoError(t, folder.Close())
	if refusal == nil {
		t.Skip("this kernel syncs /proc")
	}
	require.ErrorIs(t, refusal, syscall.EINVAL)
	require.NoError(t, syncFolder("/proc"))
}
